#include "core/resolve/parts.h"

#include "core/base/path.h"
#include "core/resolve/link_model.h"
#include "core/resolve/needs.h"
#include "core/resolve/soundness.h"

namespace clusterdetect {
namespace {

// The library of this name beside the install's own, of the same linkage if there is one.
Install examine_part(Finder& finder, const Install& install, const std::string& name) {
  Host& host = finder.host();
  const std::string directory = parent_of(install.library);
  const std::string stem = directory + "/lib" + name;
  Install part;
  for (const auto& path :
       {stem + (install.is_static ? ".a" : ".so"), stem + (install.is_static ? ".so" : ".a")}) {
    if (part.library.empty() && host.stat(path).kind != FileKind::kAbsent) part.library = path;
  }
  // A wheel has only the names that the loader uses.
  if (part.library.empty() && contains(name_of(install.library), ".so.")) {
    const Strings& files = host.list(directory, "lib" + name + ".so.[0-9]*");
    if (!files.empty()) part.library = join_path(directory, files[0]);
  }
  if (part.library.empty()) {
    part.refuse(Reason::kNoLibrary,
                directory + " has " + name_of(install.library) + " but no lib" + name);
    return part;
  }
  // A capture that never read this library is no reason to refuse it.
  if (!host.can_answer([&] { check_library_file(finder, part); })) part.refusal = {};
  if (part.usable() && part.is_static) check_position(finder, part);
  return part;
}

}  // namespace

void add_further_libraries(Finder& finder, const Package& package, Install& install) {
  Strings names = package.needed_libraries;
  append(names, package.optional_libraries);
  for (const auto& name : names) {
    const Install part = examine_part(finder, install, name);
    if (part.library.empty() && has(package.optional_libraries, name)) continue;
    if (!part.usable()) return install.refuse(part.refusal);
    link_with_install(part, install);
  }
}

void check_component_link(Finder& finder, Install& install, Install& part) {
  if (!part.usable() || part.binary.empty()) return;
  // An archive takes what it needs from the line of the main library.
  Install whole = part;
  if (part.is_static) link_with_install(install, whole);
  const Strings inherited = whole.link_libraries;
  check_link(finder, {"*"}, whole);
  if (!whole.usable()) return part.refuse(whole.refusal);
  for (const auto& library : whole.link_libraries) {
    if (!has(inherited, library)) add_once(part.link_libraries, library);
  }
  for (const auto& option : whole.link_options) add_once(install.link_options, option);
  for (const auto& directory : whole.first_run_path) add_once(install.first_run_path, directory);
}

void add_components(Finder& finder, const Package& package, const Requirement& requirement,
                    Install& install) {
  const Strings asked = split(lower(join(requirement.components, "?")), "?");
  for (const auto& [name, library, header, target] : package.components) {
    if ((!has(asked, name) && target.empty()) || has(install.features, name) ||
        (!header.empty() && !finder.host().is_file(join_path(install.include_dir, header))))
      continue;
    Install part = examine_part(finder, install, library);
    for (const auto& need : part.is_static && !install.is_static ? package.static_needs : Strings{})
      link_with(finder, part, need);
    check_component_link(finder, install, part);
    if (part.usable()) {
      install.features.push_back(name);
      install.components.push_back({name, part.library, {}, part.link_libraries});
    } else if (!part.library.empty()) {
      install.warnings.push_back(package.name + "'s " + name +
                                 " library is left out: " + part.refusal.detail);
    }
  }
}

void add_required_packages(Finder& finder, const Package& package, Install& install) {
  for (const auto& name : package.required) {
    const Package& required = package_named(name, "");
    const Outcome& outcome = finder.find(required);
    if (!outcome.chosen) {
      return install.refuse(Reason::kMissingDependency,
                            package.name + " requires " + name + ", but " + outcome.refusal.detail,
                            outcome.refusal.fix);
    }
    const Install& other = *outcome.chosen;
    // The archives of one install share private symbols, so they go together.
    const std::string archive = parent_of(other.library) + "/lib" + required.libraries[0] + ".a";
    const bool takes_archive = install.is_static && !other.is_static && name == package.part_of &&
                               parent_of(install.library) == parent_of(archive) &&
                               finder.host().is_file(archive);
    const Install twin =
        takes_archive ? finder.examine_copy(required, other.include_dir, archive) : other;
    link_with_install(twin.usable() ? twin : other, install);
    if (!other.include_last && !is_system_prefix(prefix_of(other.include_dir)) &&
        !finder.host().same_file(other.include_dir, install.include_dir))
      add_once(install.more_include_dirs, other.include_dir);
    for (const auto& directory : other.more_include_dirs)
      add_once(install.more_include_dirs, directory);
    for (const auto* definitions : {&required.definitions, &other.definitions}) {
      for (const auto& definition : *definitions) add_once(install.definitions, definition);
    }
  }
}

}  // namespace clusterdetect
