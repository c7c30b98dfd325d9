#include "build/lookups/toolkit_libraries.h"

#include <algorithm>

#include "build/lookups/elements.h"
#include "build/lookups/names.h"
#include "core/base/path.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

const Package& toolkit_package() {
  return package_named("CUDA", "");
}

bool has_library(Host& host, const std::string& directory, const std::string& name) {
  const std::string stem = directory + "/lib" + name;
  return host.is_file(stem + ".so") || host.is_file(stem + ".a");
}

// The toolkit's libraries that the target's link names and the linker would not find.
Strings unfound_names(Project& project, const Targets& targets, const Target& target) {
  const Strings known = library_names_of(toolkit_package());
  Strings words = shell_words(project.detail(target.name + " LINKER_FLAGS"));
  Strings directories;
  for (const Target* part : target.closure) {
    for (const Property list :
         {Property::kLinkLibraries, Property::kInterfaceLinkLibraries, Property::kLinkOptions})
      append(words, flag_words(part->get(list)));
    for (const Property list : {Property::kLinkDirectories, Property::kInterfaceLinkDirectories})
      append(directories, flag_words(part->get(list)));
  }
  append(directories, flag_values(words, "-L"));
  append(directories, project.implicit_link_dirs());
  Strings names;
  for (const auto& word : words) {
    const std::string name = starts_with(word, "-l") ? word.substr(2) : word;
    const auto has_it = [&](const std::string& directory) {
      return has_library(project.host(), directory, name);
    };
    if (has(known, name) && targets.named(word) == nullptr &&
        std::none_of(directories.begin(), directories.end(), has_it))
      add_once(names, name);
  }
  return names;
}

}  // namespace

void arrange_toolkit_libraries(Project& project, const Targets& targets) {
  for (const auto& target : targets.all()) {
    const Strings names = target.is_linked() ? unfound_names(project, targets, target) : Strings{};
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
