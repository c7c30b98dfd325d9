#include "core/base/path.h"
#include "core/resolve/finder.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

// version.cfg has lines such as hccl_running_version=[7.6.0.1.220:8.0.0]; the second is CANN's.
void inspect_hccl(Finder& finder, const Package& /*package*/, Install& install) {
  for (const auto& root : {install.prefix, parent_of(install.prefix)}) {
    const std::string text = finder.host().read_text(join_path(root, "version.cfg")).value_or("");
    for (const auto& line : split(text, "\n")) {
      const Strings parts = split(line, "=[]:");
      if (parts.size() > 1 && parts[0] == "hccl_running_version") install.version = parts.back();
    }
    if (!install.version.empty()) return;
  }
  install.notes.emplace_back("its version could not be read");
}

}  // namespace

void apply_hccl_strategy(Package& package) {
  package.inspect = inspect_hccl;
}

}  // namespace clusterdetect
