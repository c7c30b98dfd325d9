#include "core/resolve/needs.h"
#include "core/resolve/versions.h"

namespace clusterdetect {
namespace {

void inspect_rdmacm(Finder& finder, const Package& package, Install& install) {
  inspect_rdma_core(finder, package, install);
  // rdma_cma.h includes verbs.h, whose inline functions call libibverbs.
  link_with_package(finder, install, "IBVerbs");
}

}  // namespace

Package rdmacm_package() {
  Package package = plain_package("RDMACM", "rdma/rdma_cma.h", "rdmacm");
  package.headers = {"rdma/rdma_cma*.h", "rdma/rdma_verbs.h", "rdma/rsocket.h"};
  package.sonames = {"librdmacm.so.1"};
  package.symbols = {"rdma_create_id", "rdma_create_event_channel"};
  package.static_needs = {"nl-3", "pthread"};
  package.distribution = {"rdma-core", "librdmacm-dev", "rdma-core-devel", "", ""};
  package.uses_verbs = true;
  package.library_version = rdma_core_version;
  package.inspect = inspect_rdmacm;
  package.whereabouts.pkg_config_names = {"librdmacm"};
  package.whereabouts.toolkit_roots = {"EBROOTRDMAMINCORE"};
  package.whereabouts.build_dirs = {"build/lib"};
  return package;
}

}  // namespace clusterdetect
