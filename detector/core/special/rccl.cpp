#include "core/resolve/soundness.h"
#include "core/resolve/versions.h"

namespace clusterdetect {
namespace {

std::string rccl_library_version(Host& host, const std::string& library) {
  return leading_version(collective_banner(host, library, "RCCL"));
}

void inspect_rccl(Finder& finder, const Package& package, Install& install) {
  agree_on_version(package, install, collective_header_version(finder.host(), package, install),
                   rccl_library_version(finder.host(), install.binary));
}

}  // namespace

Package rccl_package() {
  Package package = plain_package("RCCL", "rccl/rccl.h", "rccl");
  package.sonames = {"librccl.so.1"};
  package.symbols = {"ncclGetVersion", "ncclCommInitRank", "ncclAllReduce"};
  // rccl.h includes HIP's headers, which ask an ordinary compiler for the platform.
  package.definitions = {"__HIP_PLATFORM_AMD__"};
  package.distribution = {"rccl", "librccl-dev", "rccl-devel", "", ""};
  package.library_version = rccl_library_version;
  package.inspect = inspect_rccl;
  Whereabouts& where = package.whereabouts;
  where.root_hints = {"RCCL_HOME", "RCCL_ROOT_DIR"};
  where.toolkit_roots = {"ROCM_PATH", "ROCM_HOME", "ROCM_ROOT"};
  where.vendor_dirs = {"/opt/rocm", "/opt/rocm-*"};
  return package;
}

}  // namespace clusterdetect
