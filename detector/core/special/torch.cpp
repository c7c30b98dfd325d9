#include "core/base/path.h"
#include "core/resolve/locate.h"
#include "core/resolve/versions.h"
#include "core/special/cuda_fit.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

std::string torch_library_version(Host& host, const std::string& library) {
  return torch_at(host, parent_of(parent_of(library))).value_or(InstalledTorch{}).version;
}

std::vector<Install> locate_torch(Finder& finder, const Package& package, const Place& place) {
  if (builds_torch(finder.inputs()) && place.tier > Tier::kHint) return {};
  // torch.utils.cmake_prefix_path is the directory share/cmake inside it.
  Place root = place;
  root.prefix = place.prefix.substr(0, place.prefix.rfind("/share/cmake"));
  return locate_in_place(finder, package, root);
}

// The first copy of a library that a process loads serves all of it, and torch is imported first.
void compare_with_chosen(Finder& finder, const InstalledTorch& torch, Install& install) {
  for (const auto& other : all_packages()) {
    const std::string loaded =
        has(other.search_hints.wheel_users, "Torch") ? loaded_by_torch(finder, torch, other) : "";
    if (loaded.empty()) continue;
    Install copy = finder.examine_copy(other, "", loaded);
    if (copy.version.empty()) copy.version = version_of_library(finder.host(), other, loaded);
    install.details[other.key()] = copy.version;
    install.details[other.key() + "_library"] = loaded;
    install.notes.push_back("it loads " + other.name +
                            (copy.version.empty() ? "" : " " + copy.version) + " from " +
                            parent_of(loaded));
    if (!finder.is_asked_for(other)) continue;
    const auto& chosen = finder.find(other).chosen;
    if (!chosen || chosen->is_static || copy.version.empty() ||
        compare_versions(copy.version, chosen->version) >= 0)
      continue;
    install.warnings.push_back(other.name + " " + chosen->version + " in " + chosen->prefix +
                               " is chosen, but " + torch.describe() + " loads the older " +
                               copy.version + " first; set " + other.name + "_ROOT=" + copy.prefix +
                               ", or upgrade that copy");
  }
}

void inspect_torch(Finder& finder, const Package& /*package*/, Install& install) {
  Host& host = finder.host();
  const auto torch = torch_at(host, prefix_of(parent_of(install.library)));
  if (!torch)
    return install.refuse(Reason::kNoLibrary, parent_of(install.library) + " has no libc10.so");
  install.version = torch->version;
  if (!torch->cuda.empty()) install.details["cuda"] = torch->cuda;
  if (!torch->rocm.empty()) install.details["rocm"] = torch->rocm;
  install.features.emplace_back(!torch->cuda.empty()   ? "cuda"
                                : !torch->rocm.empty() ? "rocm"
                                                       : "cpu");
  const Strings abis = string_abis(host, torch->root + "/lib/libc10.so", "3c10");
  if (!abis.empty()) install.details["string_abi"] = has(abis, "cxx11") ? "cxx11" : "old";
  if (abis == Strings{"old"}) install.definitions = {"_GLIBCXX_USE_CXX11_ABI=0"};
  if (const auto frontend = install.include_dir + "/torch/csrc/api/include";
      host.is_directory(frontend))
    install.more_include_dirs.push_back(frontend);
  if (const auto config = torch->root + "/share/cmake/Torch";
      host.is_file(config + "/TorchConfig.cmake"))
    install.config_dir = config;
  if (finder.inputs().variable("CMAKE_BINARY_DIR").empty() && !install.config_dir.empty())
    install.more_entries["Torch_DIR"] = install.config_dir;
  compare_with_chosen(finder, *torch, install);
}

}  // namespace

void apply_torch_strategy(Package& package) {
  package.entries.clear();
  package.features = {"cpu", "cuda", "rocm"};
  package.kind = PackageKind::kFramework;
  package.main_library_is_empty = true;
  package.library_version = torch_library_version;
  package.locate = locate_torch;
  package.inspect = inspect_torch;
}

}  // namespace clusterdetect
