#include "core/resolve/versions.h"

namespace clusterdetect {

Package ibverbs_package() {
  Package package = plain_package("IBVerbs", "infiniband/verbs.h", "ibverbs");
  package.alias = "verbs";
  package.by_default = true;
  package.siblings = split("mlx5 mlx4 efa mana hns ionic ibumad ibmad ibnetdisc", " ");
  for (const auto& name : package.siblings)
    package.sibling_pkg_config_names.push_back("lib" + name);
  package.sonames = {"libibverbs.so.1"};
  package.symbols = {"ibv_get_device_list"};
  package.static_needs = {"nl-route-3", "nl-3", "pthread", "dl"};
  package.entries = {{"IBVERBS_INCLUDE_DIRS", "include"}, {"IBVERBS_LIBRARIES", "library"}};
  package.targets = {"IBVerbs::IBVerbs"};
  package.distribution = {"rdma-core", "libibverbs-dev", "rdma-core-devel", "", ""};
  package.library_version = rdma_core_version;
  package.inspect = inspect_rdma_core;
  Whereabouts& where = package.whereabouts;
  where.root_hints = {"IBVERBS_ROOT_DIR"};
  where.include_hints = {"IBVERBS_INCLUDE_DIR"};
  where.library_hints = {"IBVERBS_LIB_DIR"};
  where.pkg_config_names = {"libibverbs"};
  where.toolkit_roots = {"EBROOTRDMAMINCORE"};
  where.build_dirs = {"build/lib"};
  return package;
}

}  // namespace clusterdetect
