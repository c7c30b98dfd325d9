#include "build/lookups/names.h"

#include "core/base/path.h"

namespace clusterdetect {
namespace {

std::string stem_of(const std::string& name) {
  return name.substr(0, name.find_first_of("._*?+[/"));
}

Strings all_stems() {
  Strings stems;
  for (const auto& package : all_packages()) {
    if (!package.is_library()) continue;
    for (const auto& name : library_names_of(package)) add_once(stems, stem_of(name));
    for (const auto& pattern : package.headers) add_once(stems, stem_of(pattern));
    if (path_parts(package.header).size() < 3) add_once(stems, stem_of(name_of(package.header)));
  }
  return stems;
}

}  // namespace

Strings module_names_of(const Package& package) {
  Strings names = package.search_hints.pkg_config_names;
  append(names, package.sibling_pkg_config_names);
  // Without a .pc file of its own, a package goes by the name that `detect emit` gives it.
  if (names.empty()) names.push_back(package.key());
  return names;
}

Strings library_names_of(const Package& package) {
  Strings names = package.libraries;
  append(names, package.siblings);
  return names;
}

std::optional<LibraryName> library_named(const std::string& text) {
  LibraryName named;
  named.name = text;
  const auto ending = ends_with(text, ".a") ? text.size() - 2 : (text + ".").find(".so.");
  if (ending != std::string::npos) {
    named.name.resize(ending);
    named.file_name = text;
  }
  if (starts_with(named.name, "lib")) {
    named.name.erase(0, 3);
  } else if (!named.file_name.empty()) {
    return {};
  }
  if (ends_with(text, ".a") || ends_with(named.name, "_static")) named.linkage = Linkage::kStatic;
  for (const auto& package : all_packages()) {
    named.package = &package;
    if (package.is_library() && has(library_names_of(package), named.name)) return named;
  }
  return {};
}

const Package* package_of_header(const std::string& header) {
  // A library beside the headers, or a directory, is no header.
  if (!contains(name_of(header), ".") || contains(header, "..")) return nullptr;
  for (const auto& package : all_packages()) {
    if (package.is_library() && package.has_header(header)) return &package;
  }
  return nullptr;
}

const Package* package_of_module(const std::string& module) {
  for (const auto& package : all_packages()) {
    if (package.is_library() && has(module_names_of(package), module)) return &package;
  }
  return nullptr;
}

std::string names_pattern() {
  const std::string any = "(" + join(all_stems(), "|") + ")";
  return "[;/: <,](-l)?(lib)?" + any + "([._+;> ,]|$)|;(include/)?" + any + "/";
}

std::string name_starts_pattern() {
  Strings starts;
  for (const auto& stem : all_stems()) add_once(starts, stem.substr(0, 3));
  return "[;/: <,](-l)?(lib)?(" + join(starts, "|") + ")|;;|;$|[[\\]";
}

std::string modules_pattern() {
  Strings names;
  for (const auto& package : all_packages()) {
    if (package.is_library()) append(names, module_names_of(package));
  }
  return replace_all(replace_all(join(names, "|"), "+", "[+]"), ".", "[.]");
}

}  // namespace clusterdetect
