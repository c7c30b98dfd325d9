#include "core/base/path.h"
#include "core/resolve/locate.h"
#include "core/resolve/needs.h"
#include "core/resolve/soundness.h"
#include "core/resolve/versions.h"
#include "core/special/collectives.h"
#include "core/special/cuda_fit.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

std::string nccl_library_version(Host& host, const std::string& library) {
  return leading_version(collective_banner(host, library, "NCCL"));
}

// The wheels for each CUDA major all unpack to nvidia/nccl.
void warn_of_shared_wheel_dir(Host& host, Install& install) {
  if (!ends_with(install.prefix, "/nvidia/nccl")) return;
  Strings wheels;
  for (const auto& name :
       host.list(parent_of(parent_of(install.prefix)), "nvidia_nccl_cu*.dist-info")) {
    add_once(wheels, replace_all(name.substr(0, name.find('-')), "_", "-"));
  }
  if (wheels.size() < 2) return;
  install.warnings.push_back(join(wheels, " and ") + " both own " + install.library +
                             ", which is NCCL " + install.version + " for CUDA " +
                             install.details["cuda"] +
                             "; removing one deletes it, so: pip uninstall " + join(wheels, " ") +
                             ", then install one again");
}

void inspect_nccl(Finder& finder, const Package& package, Install& install) {
  const std::string banner = collective_banner(finder.host(), install.binary, "NCCL");
  agree_on_version(package, install, version_of_header(finder.host(), package, install.include_dir),
                   leading_version(banner));
  const auto platform = banner.find("+cuda");
  const std::string built_for =
      platform == std::string::npos ? "" : leading_version(banner.substr(platform + 5));
  check_cuda_major(finder, package, install, built_for);
  warn_of_shared_wheel_dir(finder.host(), install);
  add_cuda_headers(finder, package, install);
  if (install.is_static)
    add_once(install.link_libraries, find_plain_library(finder, install, "cudart_static"));
}

// The HPC SDK has an NCCL for each CUDA, and a link that follows the driver that its installer met.
std::vector<Install> locate_nccl(Finder& finder, const Package& package, const Place& place) {
  if (!ends_with(place.prefix, "/comm_libs/nccl")) return locate_in_place(finder, package, place);
  const std::string& cuda = finder.cuda().version;
  Place matching;
  matching.prefix = join_path(parent_of(place.prefix), cuda + "/nccl");
  if (!cuda.empty() && !finder.host().is_directory(matching.prefix)) {
    const Strings of_major =
        finder.host().glob(join_path(parent_of(place.prefix), major_of(cuda) + ".*/nccl"));
    if (!of_major.empty()) matching.prefix = of_major[0];
  }
  matching.origin = place.origin;
  matching.tier = place.tier;
  matching.outside_sysroot = place.outside_sysroot;
  if (cuda.empty() || !finder.host().is_directory(matching.prefix) ||
      finder.host().same_file(matching.prefix, place.prefix)) {
    return locate_in_place(finder, package, place);
  }
  auto installs = locate_in_place(finder, package, matching);
  for (auto& install : installs) {
    install.warnings.push_back(place.prefix + " leads to " + finder.host().real_path(place.prefix) +
                               ", which is not for CUDA " + cuda + "; using " + matching.prefix);
  }
  return installs;
}

}  // namespace

void apply_nccl_strategy(Package& package) {
  package.library_version = nccl_library_version;
  package.inspect = inspect_nccl;
  package.locate = locate_nccl;
  follow_cuda_and_torch(package);
}

}  // namespace clusterdetect
