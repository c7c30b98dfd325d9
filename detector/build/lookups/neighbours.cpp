#include "build/lookups/neighbours.h"

#include <algorithm>

#include "build/lookups/unfound_libraries.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

struct Replacement {
  std::string ours;
  std::string own;
};

std::optional<Replacement> replacement_by(const Lookup& lookup) {
  if (lookup.variable.empty() || lookup.own_value.empty() || lookup.value.empty()) return {};
  Replacement directories = {lookup.value, lookup.own_value};
  if (lookup.result == Result::kLibraryFile || lookup.result == Result::kHeaderFile)
    directories = {parent_of(lookup.value), parent_of(lookup.own_value)};
  if (directories.ours == directories.own) return {};
  return directories;
}

void mend_paths(Project& project, Targets& targets, const Target& target,
                const Replacement& directories) {
  Host& host = project.host();
  for (const Property list : kLinkLists) {
    Strings elements = target.get(list);
    for (auto& element : elements) {
      for (const auto& value : values_of(element)) {
        if (!is_within(value.text, directories.ours) || host.is_file(value.text)) continue;
        const std::string own = directories.own + value.text.substr(directories.ours.size());
        if (host.is_file(own)) element = replace_all(element, value.text, own);
      }
    }
    targets.set(target, list, elements);
  }
}

// By path, because a link directory would also offer the copy that we replaced.
void mend_names(Project& project, Targets& targets, const Target& target,
                const Strings& directories) {
  Host& host = project.host();
  Variables files;
  for (const auto& name : unfound_names(project, targets, target)) {
    const auto found = std::find_if(directories.begin(), directories.end(),
                                    [&](const auto& one) { return has_library(host, one, name); });
    if (found == directories.end() || library_named(name)) continue;
    const std::string stem = *found + "/lib" + name;
    files[name] = files["-l" + name] = stem + (host.is_file(stem + ".so") ? ".so" : ".a");
  }
  for (const Target* part : files.empty() ? std::vector<const Target*>{} : target.closure) {
    for (const Property list : kLinkLists) {
      Strings elements = part->get(list);
      for (auto& element : elements) {
        if (files.count(element) > 0) element = files.at(element);
      }
      if (part->is_in_reach) targets.set(*part, list, elements);
    }
  }
}

}  // namespace

void keep_replaced_directory(Project& project, const Lookup& answered) {
  if (const auto directories = replacement_by(answered))
    project.reply().call("keep_directory", {directories->ours, directories->own});
}

void link_neighbours(Project& project, Targets& targets) {
  Strings library_dirs;
  for (const auto& lookup : project.lookups()) {
    const auto directories = replacement_by(lookup);
    if (!directories) continue;
    if (lookup.part() == Part::kLibrary) add_once(library_dirs, directories->own);
    for (const auto& target : targets.all()) {
      if (target.is_in_reach) mend_paths(project, targets, target, *directories);
    }
  }
  for (const auto& target : targets.all()) {
    if (target.is_linked() && !library_dirs.empty())
      mend_names(project, targets, target, library_dirs);
  }
}

}  // namespace clusterdetect
