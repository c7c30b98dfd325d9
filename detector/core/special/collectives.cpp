#include "core/special/collectives.h"

#include "core/base/path.h"
#include "core/binary/header_macros.h"

namespace clusterdetect {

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
