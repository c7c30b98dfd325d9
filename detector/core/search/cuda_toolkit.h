#pragma once

#include "core/search/search.h"

namespace clusterdetect {

struct CudaToolkit {
  std::string root;  // empty if there is none
  std::string origin;
  std::string version;      // major.minor; may be empty
  std::string include_dir;  // may be empty
  bool is_chosen = false;   // a setting names it; it is not merely the machine's default
};

// The toolkit that the project will use.
CudaToolkit find_cuda_toolkit(const Inputs& inputs, const Search& search);
// The toolkit at a prefix, in NVIDIA's layout or conda's. An empty root if there is none.
CudaToolkit cuda_toolkit_at(Host& host, const Search& search, const std::string& root);
// "535.104.05 (CUDA 12)", or nothing without a driver.
std::string describe_cuda_driver(Host& host);

// The variables that name a toolkit or its compiler, best first.
Strings cuda_root_names();
// Where toolkits keep each target's files.
Strings cuda_target_dirs();

}  // namespace clusterdetect
