#include "build/lookups/toolkit_libraries.h"

#include <algorithm>

#include "build/lookups/names.h"
#include "build/lookups/unfound_libraries.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

const Package& toolkit_package() {
  return package_named("CUDA", "");
}

}  // namespace

void arrange_toolkit_libraries(Project& project, const Targets& targets) {
  const Strings known = library_names_of(toolkit_package());
  for (const auto& target : targets.all()) {
    Strings names;
    for (const auto& name :
         target.is_linked() ? unfound_names(project, targets, target) : Strings{}) {
      if (has(known, name)) names.push_back(name);
    }
    if (names.empty()) continue;
    const auto& toolkit = project.detect_package(toolkit_package()).chosen;
    if (!toolkit) return;
    Strings directories = {parent_of(toolkit->library)};
    for (const auto& component : toolkit->components)
      add_once(directories, parent_of(component.library));
    for (const auto& directory : directories) {
      const auto is_there = [&](const std::string& name) {
        return has_library(project.host(), directory, name);
      };
      if (std::none_of(names.begin(), names.end(), is_there)) continue;
      project.reply().call("add_link_options", {target.name, "-L" + directory});
      // A stub stands in for the driver's library only at link time.
      if (name_of(directory) != "stubs" && project.writes_run_paths() && !target.skips_run_path)
        project.reply().call("add_link_options", {target.name, "LINKER:-rpath," + directory});
    }
  }
}

std::string toolkit_names_pattern() {
  return "(^|[; :]|-l)(" + join(library_names_of(toolkit_package()), "|") + ")([; >]|$)";
}

}  // namespace clusterdetect
