#include "build/lookups/unfound_libraries.h"

#include <algorithm>

#include "core/search/pkg_config.h"

namespace clusterdetect {

bool has_library(Host& host, const std::string& directory, const std::string& name) {
  const std::string stem = directory + "/lib" + name;
  return host.is_file(stem + ".so") || host.is_file(stem + ".a");
}

Strings unfound_names(Project& project, const Targets& targets, const Target& target) {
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
  for (const auto& word : std::set(words.begin(), words.end())) {
    const std::string name = starts_with(word, "-l") ? word.substr(2) : word;
    const auto has_it = [&](const std::string& directory) {
      return has_library(project.host(), directory, name);
    };
    if (!starts_with(name, "-") && !contains(name, "/") && targets.named(word) == nullptr &&
        std::none_of(directories.begin(), directories.end(), has_it))
      add_once(names, name);
  }
  return names;
}

}  // namespace clusterdetect
