#include "core/special/collectives.h"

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

}  // namespace clusterdetect
