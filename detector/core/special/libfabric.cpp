#include "core/base/path.h"
#include "core/binary/header_macros.h"
#include "core/resolve/soundness.h"
#include "core/resolve/versions.h"

namespace clusterdetect {
namespace {

void inspect_libfabric(Finder& finder, const Package& package, Install& install) {
  // Vendors' patch levels are in the .pc file only.
  const Strings names = {"FI_MAJOR_VERSION", "FI_MINOR_VERSION"};
  const Variables macros =
      read_macros(finder.host(), join_path(install.include_dir, package.header), names);
  agree_on_version(package, install, version_from_macros(macros, names),
                   pkg_config_version(finder.host(), package, install.library));
}

}  // namespace

Package libfabric_package() {
  Package package = plain_package("Libfabric", "rdma/fabric.h", "fabric");
  package.alias = "ofi";
  package.headers = {"rdma/fabric.h", "rdma/fi_*.h", "rdma/providers"};
  package.sonames = {"libfabric.so.1"};
  package.symbols = {"fi_getinfo", "fi_version"};
  package.static_needs = {"pthread", "dl", "rt"};
  package.distribution = {"libfabric", "libfabric-dev", "libfabric-devel", "", ""};
  package.inspect = inspect_libfabric;
  Whereabouts& where = package.whereabouts;
  where.root_hints = {"LIBFABRIC_HOME", "OFI_HOME"};
  where.pkg_config_names = {"libfabric"};
  where.toolkit_roots = {"EBROOTLIBFABRIC"};
  where.vendor_dirs = {"/opt/amazon/efa", "/opt/cray/libfabric/*"};
  return package;
}

}  // namespace clusterdetect
