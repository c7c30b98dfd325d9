#pragma once

#include "core/search/search.h"

namespace clusterdetect {

struct CudaToolkit {
  std::string root;  // empty if there is none
  std::string origin;
  Tier tier = Tier::kSystem;
  std::string version;      // major.minor; may be empty
  std::string include_dir;  // may be empty
  // The build will use it: it is selected, in an active environment, or the one that fits torch.
  bool is_chosen = false;

  [[nodiscard]] bool is_selected() const { return tier == Tier::kHint && !root.empty(); }
};

// The toolkit that a setting or PATH selects, as the build tool would read them. An empty root if
// nothing does.
CudaToolkit selected_cuda_toolkit(const Inputs& inputs, const Search& search);
// Those that are merely there, in the order of the search.
std::vector<CudaToolkit> installed_cuda_toolkits(const Inputs& inputs, const Search& search,
                                                 const SearchHints& hints);
// The toolkit at a prefix, in NVIDIA's layout or conda's. An empty root if there is none.
CudaToolkit cuda_toolkit_at(Host& host, const Search& search, const std::string& root);

// "535.104.05", or nothing without a driver.
std::string cuda_driver_version(Host& host);
// The newest major release of CUDA that a driver runs. 0 if it is older than any that we know.
std::uint64_t newest_cuda_for(const std::string& driver);

// The variables that name a toolkit or its compiler.
Strings cuda_root_names();

}  // namespace clusterdetect
