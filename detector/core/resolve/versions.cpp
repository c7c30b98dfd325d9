#include "core/resolve/versions.h"

#include "core/base/path.h"
#include "core/binary/header_macros.h"
#include "core/resolve/soundness.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
std::string pkg_config_version(Host& host, const Package& package, const std::string& library) {
  if (package.search_hints.pkg_config_names.empty()) return {};
  return leading_version(read_pkg_config(host, parent_of(library) + "/pkgconfig",
                                         package.search_hints.pkg_config_names[0])
                             .version);
}

std::string version_of_library(Host& host, const Package& package, const std::string& path) {
  if (package.library_version != nullptr) return package.library_version(host, path);
  if (!package.search_hints.pkg_config_names.empty())
    return pkg_config_version(host, package, path);
  const std::string name = name_of(host.real_path(path));
  const std::string ending = leading_version(so_suffix_of(name));
  return contains(ending, ".") ? ending : "";
}

std::string version_of_header(Host& host, const Package& package, const std::string& include_dir) {
  const Strings& names = package.version_macros;
  if (names.empty()) return {};
  return version_from_macros(
      read_macros(host, join_path(include_dir, package.version_header), names), names);
}

void read_described_version(Host& host, const Package& package, Install& install) {
  // Vendors' patch levels are in the .pc file only.
  install.version = pkg_config_version(host, package, install.library);
  if (package.version_macros.empty()) return;
  const std::string of_header = version_of_header(host, package, install.include_dir);
  if (package.search_hints.pkg_config_names.empty()) {
    install.version = of_header;
  } else {
    agree_on_version(package, install, of_header, std::string(install.version));
  }
}

}  // namespace clusterdetect
