#include "core/base/path.h"
#include "core/binary/header_macros.h"
#include "core/resolve/needs.h"
#include "core/resolve/soundness.h"
#include "core/resolve/versions.h"

namespace clusterdetect {
namespace {

void inspect_ucx(Finder& finder, const Package& package, Install& install) {
  const Strings names = {"UCP_API_MAJOR", "UCP_API_MINOR"};
  const std::string header = join_path(install.include_dir, "ucp/api/ucp_version.h");
  agree_on_version(package, install,
                   version_from_macros(read_macros(finder.host(), header, names), names),
                   pkg_config_version(finder.host(), package, install.library));
  // The API's status and utility functions are in these.
  for (const char* name : {"uct", "ucs"}) {
    const std::string library = join_path(
        parent_of(install.library), std::string("lib") + name + (install.is_static ? ".a" : ".so"));
    if (finder.host().is_file(library)) install.link_libraries.push_back(library);
  }
}

}  // namespace

Package ucx_package() {
  Package package = plain_package("UCX", "ucp/api/ucp.h", "ucp");
  package.siblings = {"uct", "ucs", "ucm"};
  package.headers = {"ucp", "uct", "ucs", "ucm"};
  package.sibling_pkg_config_names = {"ucx-uct", "ucx-ucs"};
  package.sonames = {"libucp.so.0"};
  package.symbols = {"ucp_init_version", "ucp_get_version"};
  package.static_needs = {"ucm", "pthread", "dl", "rt", "m"};
  package.distribution = {"ucx", "libucx-dev", "ucx-devel", "", ""};
  package.inspect = inspect_ucx;
  Whereabouts& where = package.whereabouts;
  where.root_hints = {"UCX_HOME"};
  where.pkg_config_names = {"ucx"};
  where.wheel_dirs = {"libucx"};
  where.toolkit_roots = {"HPCX_UCX_DIR", "HPCX_HOME", "EBROOTUCX"};
  where.toolkit_dirs = {"ucx"};
  where.vendor_dirs = {"/usr/local/ucx", "/opt/ucx", "/opt/hpcx*/ucx"};
  return package;
}

}  // namespace clusterdetect
