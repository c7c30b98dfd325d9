#include "core/resolve/parts.h"

#include "core/base/path.h"
#include "core/resolve/needs.h"
#include "core/resolve/soundness.h"

namespace clusterdetect {
namespace {

// The library of this name beside the install's own, of the same linkage if there is one.
Install examine_part(Finder& finder, const Package& package, const Install& install,
                     const std::string& name) {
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
  const std::size_t gaps = host.unanswered().size();
  check_library_file(finder, part);
  // A capture that never looked into this library says nothing against it.
  if (host.unanswered().size() > gaps) {
    part.refusal = {};
  } else if (part.usable()) {
    check_needs(finder, package, part);
  }
  return part;
}

void add_link_needs(const Install& from, Install& install) {
  for (const auto& library : from.link_libraries) add_once(install.link_libraries, library);
  for (const auto& option : from.link_options) add_once(install.link_options, option);
}

}  // namespace

void add_further_libraries(Finder& finder, const Package& package, Install& install) {
  Strings names = package.needed_libraries;
  append(names, package.optional_libraries);
  std::vector<Install> parts;
  for (const auto& name : names) {
    Install part = examine_part(finder, package, install, name);
    if (part.library.empty() && has(package.optional_libraries, name)) continue;
    if (!part.usable())
      return install.refuse(part.refusal.reason, part.refusal.detail, part.refusal.fix);
    install.link_libraries.push_back(part.library);
    parts.push_back(std::move(part));
  }
  // An archive's needs must follow all of the package's archives.
  for (const auto& part : parts) add_link_needs(part, install);
}

void add_components(Finder& finder, const Package& package, const Requirement& requirement,
                    Install& install) {
  const Strings asked = split(lower(join(requirement.components, "?")), "?");
  for (const auto& [name, library, header] : package.components) {
    if (!has(asked, name) || has(install.features, name) ||
        (!header.empty() && !finder.host().is_file(join_path(install.include_dir, header))))
      continue;
    const Install part = examine_part(finder, package, install, library);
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
    add_once(install.link_libraries, other.library);
    add_link_needs(other, install);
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
