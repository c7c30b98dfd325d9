#include "core/resolve/versions.h"

#include "core/base/path.h"
#include "core/binary/header_macros.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

std::string release_part(const std::string& version) {
  const Strings parts = split(leading_version(version), ".");
  return parts.size() == 4 ? parts[2] + "." + parts[3] : "";
}

}  // namespace

std::string rdma_core_version(Host& host, const std::string& library) {
  const std::string name = name_of(host.real_path(library));
  const auto at = name.find(".so.");
  return at == std::string::npos ? "" : release_part(name.substr(at + 4));
}

void inspect_rdma_core(Finder& finder, const Package& package, Install& install) {
  install.version = rdma_core_version(finder.host(), install.binary);
  if (install.version.empty())
    install.version = release_part(pkg_config_version(finder.host(), package, install.library));
  if (install.version.empty()) install.notes.emplace_back("its version could not be read");
  const std::string family = upper(package.libraries[0]) + "_";
  std::string newest;
  for (const auto& version : finder.linker().binary(install.binary).versions_defined) {
    const std::string number =
        starts_with(version, family) ? leading_version(version.substr(family.size())) : "";
    if (compare_versions(number, newest) > 0) newest = number;
  }
  if (!newest.empty()) install.details["symbol_version"] = family + newest;
}

std::string pkg_config_version(Host& host, const Package& package, const std::string& library) {
  return leading_version(read_pkg_config(host, parent_of(library) + "/pkgconfig",
                                         package.whereabouts.pkg_config_names[0])
                             .version);
}

std::string collective_banner(Host& host, const std::string& library, const std::string& name) {
  std::string banner;
  for (const auto& rest : strings_after(host, library, name + " version ", "ncclCommInitRank")) {
    // Messages quote other versions too; the banner is the one that names a platform.
    if (contains(rest.substr(0, rest.find(' ')), "+")) return rest.substr(0, rest.find(' '));
    if (banner.empty() && split(leading_version(rest), ".").size() == 3)
      banner = leading_version(rest);
  }
  return banner;
}

std::string collective_header_version(Host& host, const Package& package, const Install& install) {
  const Strings names = {"NCCL_MAJOR", "NCCL_MINOR", "NCCL_PATCH"};
  return version_from_macros(
      read_macros(host, join_path(install.include_dir, package.header), names), names);
}

}  // namespace clusterdetect
