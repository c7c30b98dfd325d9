#include "core/base/path.h"
#include "core/resolve/versions.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

std::string release_part(const std::string& version) {
  const Strings parts = split(leading_version(version), ".");
  return parts.size() == 4 ? parts[2] + "." + parts[3] : "";
}

// "44.0" of libibverbs.so.1.14.44.0: rdma-core's libraries end in its release.
std::string rdma_core_version(Host& host, const std::string& library) {
  const std::string name = name_of(host.real_path(library));
  return release_part(so_suffix_of(name));
}

void inspect_rdma_core(Finder& finder, const Package& package, Install& install) {
  install.version = rdma_core_version(finder.host(), install.binary);
  if (install.version.empty())
    install.version = release_part(pkg_config_version(finder.host(), package, install.library));
  if (install.version.empty()) install.notes.emplace_back("its version could not be read");
  const std::string family = upper(package.libraries[0]) + "_";
  std::string newest;
  for (const auto& version : finder.loader().binary(install.binary).versions_defined) {
    const std::string number =
        starts_with(version, family) ? leading_version(version.substr(family.size())) : "";
    if (compare_versions(number, newest) > 0) newest = number;
  }
  if (!newest.empty()) install.details["symbol_version"] = family + newest;
}

}  // namespace

void apply_rdma_core_strategy(Package& package) {
  package.library_version = rdma_core_version;
  package.inspect = inspect_rdma_core;
}

}  // namespace clusterdetect
