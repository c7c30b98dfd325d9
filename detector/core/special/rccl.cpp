#include "core/resolve/soundness.h"
#include "core/resolve/versions.h"
#include "core/special/collectives.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

std::string rccl_library_version(Host& host, const std::string& library) {
  return leading_version(collective_banner(host, library, "RCCL"));
}

void inspect_rccl(Finder& finder, const Package& package, Install& install) {
  agree_on_version(package, install, version_of_header(finder.host(), package, install.include_dir),
                   rccl_library_version(finder.host(), install.binary));
}

}  // namespace

void apply_rccl_strategy(Package& package) {
  package.library_version = rccl_library_version;
  package.inspect = inspect_rccl;
}

}  // namespace clusterdetect
