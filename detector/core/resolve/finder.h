#pragma once

#include <map>
#include <optional>

#include "core/binary/binder.h"
#include "core/model/outcome.h"
#include "core/resolve/requirement.h"
#include "core/resolve/runtime.h"
#include "core/search/cuda_toolkit.h"
#include "core/search/installed_torch.h"

namespace clusterdetect {

enum class Depth {
  kFirstUsable,  // stop at the winner
  kEveryCopy,    // go on, to list the others; the answer is the same
};

// What the project wants of one package.
struct FindOptions {
  bool is_asked_for = false;  // by name, and not only along with all others
  Requirement required;
  Requirement preferred;  // if no copy meets it, the first usable one is taken all the same
  bool prefers_static = false;
  bool for_stock_module = false;  // CMake's own Find module is about to read the entries
  // The project may never read a pin in the environment, so one that cannot work is passed over.
  bool doubts_environment = false;
};

// Searches for packages, each once, and holds what the searches share.
class Finder {
 public:
  Finder(const Inputs& inputs, const Toolchain& toolchain, Depth depth);

  // To be filled in before anything is searched for.
  FindOptions& options(const Package& package) { return options_[package.name]; }
  const Outcome& find(const Package& package);
  // The install that a header directory, a library file or both belong to, usable or not.
  Install examine_copy(const Package& package, const std::string& include_dir,
                       const std::string& library);

  [[nodiscard]] const Inputs& inputs() const { return inputs_; }
  [[nodiscard]] Host& host() const { return inputs_.host(); }
  [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
  [[nodiscard]] const Search& search() const { return search_; }
  // How needs resolve in this shell, and how they do in the sysroot with no variable set.
  Loader& loader() { return loader_; }
  Loader& target_loader() { return target_loader_; }
  Binder& binder() { return binder_; }
  RuntimeLibraries& runtime() { return runtime_; }
  // The toolkit that the build will use, also if it is not usable as a package.
  const CudaToolkit& cuda();
  const std::optional<InstalledTorch>& torch();
  [[nodiscard]] bool is_asked_for(const Package& package) const {
    const auto known = options_.find(package.name);
    return known != options_.end() && known->second.is_asked_for;
  }

 private:
  Outcome search_for(const Package& package, const Requirement& preferred,
                     std::vector<Setting> dropped_pins = {});
  void examine(const Package& package, const Requirement& preferred, Install& install);

  const Inputs& inputs_;
  const Toolchain& toolchain_;
  Depth depth_;
  Search search_;
  Loader loader_;
  Loader target_loader_;
  Binder binder_;
  RuntimeLibraries runtime_;
  std::optional<CudaToolkit> cuda_;
  std::optional<InstalledTorch> torch_;
  bool has_looked_for_torch_ = false;
  std::map<std::string, FindOptions> options_;
  std::map<std::string, Outcome> outcomes_;
};

}  // namespace clusterdetect
