#include "core/search/search.h"

#include <set>

#include "core/base/path.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

Place prefix_place(std::string prefix, std::string origin, Tier tier) {
  Place place;
  place.prefix = std::move(prefix);
  place.origin = std::move(origin);
  place.tier = tier;
  return place;
}

// <prefix>/lib/cmake/Name and <prefix>/share/Name lead to the prefix. Another directory may be one.
std::string prefix_of_config_dir(const std::string& directory) {
  std::string above = name_of(directory) == "cmake" ? directory : parent_of(directory);
  if (name_of(above) == "cmake") above = parent_of(above);
  if (name_of(parent_of(above)) == "share") above = parent_of(above);
  if (name_of(above) == "share") return parent_of(above);
  return above != parent_of(directory) ? prefix_of(above) : directory;
}

// For variables that list include or library directories.
void add_directories(std::vector<Place>& places, const Strings& directories, Strings Place::*kind,
                     const std::string& origin, Tier tier) {
  for (const auto& directory : directories) {
    places.push_back(prefix_place(prefix_of(directory), origin, tier));
    places.back().*kind = {directory};
  }
}

}  // namespace

Search::Search(const Inputs& inputs, const Toolchain& toolchain)
    : inputs_(inputs),
      host_(inputs.host()),
      toolchain_(toolchain),
      environments_(read_environments(inputs)),
      root_path_filter_(inputs, toolchain, environments_) {}

Strings Search::input_names() {
  Strings names = RootPathFilter::input_names();
  append(names,
         split("CMAKE_PREFIX_PATH CMAKE_LIBRARY_PATH CMAKE_INCLUDE_PATH CMAKE_PROGRAM_PATH "
               "CMAKE_FIND_USE_PACKAGE_ROOT_PATH CMAKE_FIND_USE_CMAKE_PATH "
               "CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH "
               "CMAKE_SYSTEM_PREFIX_PATH CMAKE_SYSTEM_LIBRARY_PATH CMAKE_SYSTEM_INCLUDE_PATH "
               "CMAKE_FIND_NO_INSTALL_PREFIX CMAKE_FIND_USE_INSTALL_PREFIX "
               "CMAKE_FIND_USE_CMAKE_SYSTEM_PATH Python_EXECUTABLE Python3_EXECUTABLE "
               "PYTHON_EXECUTABLE",
               " "));
  return names;
}

Strings Search::environment_names() {
  return split(
      "CONDA_PREFIX CONDA_BUILD PREFIX BUILD_PREFIX VIRTUAL_ENV CMAKE_PREFIX_PATH "
      "CMAKE_LIBRARY_PATH CMAKE_PROGRAM_PATH "
      "CMAKE_INCLUDE_PATH PKG_CONFIG_PATH PKG_CONFIG_LIBDIR PKG_CONFIG_SYSROOT_DIR CPATH "
      "C_INCLUDE_PATH CPLUS_INCLUDE_PATH LIBRARY_PATH LD_LIBRARY_PATH PATH PYTHONPATH",
      " ");
}

std::string Search::for_target(const std::string& pattern) const {
  if (!contains(pattern, "{")) return pattern;
  const std::string& architecture = toolchain_.architecture;
  return replace_all(replace_all(pattern, "{multiarch}", toolchain_.multiarch), "{arch}",
                     architecture == "powerpc64le" ? "ppc64le" : architecture);
}

void Search::add_wheels(Places& places, const std::string& site_packages,
                        const SearchHints& search_hints, const std::string& origin,
                        Tier tier) const {
  for (const auto& wheel : search_hints.wheel_dirs) {
    places.push_back(prefix_place(join_path(site_packages, wheel), origin, tier));
  }
}

Search::Places Search::hints(const std::string& package, const SearchHints& search_hints) const {
  Places places;
  if (!search_hints.compiler_name_start.empty() &&
      starts_with(name_of(toolchain_.compiler), search_hints.compiler_name_start)) {
    places.push_back(place_at(host_, toolchain_.compiler, "the compiler", Tier::kHint));
  }
  const auto add = [&](const Setting& given) {
    const bool is_command = ends_with(given.name, "CC") && !contains(given.value, "/");
    for (const auto& path :
         inputs_.paths(is_command ? inputs_.program(given.value) : given.value)) {
      places.push_back(place_at(host_, path, given.name, Tier::kHint));
    }
  };
  // CMake takes the directory of a Config file from the variable, before it searches anything.
  const auto add_config_dir = [&](const std::string& typed) {
    if (!typed.empty()) add({package + "_DIR", prefix_of_config_dir(inputs_.path(typed))});
  };
  add_config_dir(inputs_.variable(package + "_DIR"));
  if (inputs_.cmake_flag("CMAKE_FIND_USE_PACKAGE_ROOT_PATH", true)) {
    Strings roots = {package + "_ROOT"};
    add_once(roots, upper(roots[0]));
    for (const auto& name : roots) add({name, inputs_.variable(name)});
    for (const auto& name : roots) add({name, inputs_.environment(name)});
  }
  for (std::size_t i = 0; i < search_hints.library_hints.size(); ++i) {
    const std::string& include_hint = search_hints.include_hints[i];
    const std::string& library_hint = search_hints.library_hints[i];
    const std::string include = inputs_.path(inputs_.value(include_hint));
    const std::string library = inputs_.path(inputs_.value(library_hint));
    if (library.empty() && include.empty()) continue;
    places.push_back(library.empty() ? place_at(host_, include, include_hint, Tier::kHint)
                                     : place_at(host_, library, library_hint, Tier::kHint));
    if (!include.empty()) places.back().include_dirs = {include, join_path(include, "include")};
  }
  for (const auto& name : search_hints.root_hints) {
    for (const auto& given : inputs_.all_given(name)) add(given);
  }
  add_config_dir(inputs_.environment(package + "_DIR"));
  return places;
}

Search::Places Search::prefix_paths(const SearchHints& search_hints) const {
  constexpr Tier kTier = Tier::kPrefixPath;
  Places places;
  // A build against another installed wheel takes the wheels that this one loads.
  const auto add_beside_users = [&](const std::string& path, const std::string& origin) {
    for (const auto& user : search_hints.wheel_users) {
      const auto at = (path + "/").find("-packages/" + lower(user) + "/");
      if (at != std::string::npos)
        add_wheels(places, path.substr(0, at + 9), search_hints, origin, kTier);
    }
  };
  for (const auto& user : search_hints.wheel_users)
    add_beside_users(inputs_.variable(user + "_DIR"), user + "_DIR");
  for (const auto read : {&Inputs::variable, &Inputs::environment}) {
    if (!inputs_.cmake_flag(read == &Inputs::variable ? "CMAKE_FIND_USE_CMAKE_PATH"
                                                      : "CMAKE_FIND_USE_CMAKE_ENVIRONMENT_PATH",
                            true)) {
      continue;
    }
    for (const auto& prefix : inputs_.paths((inputs_.*read)("CMAKE_PREFIX_PATH"))) {
      places.push_back(prefix_place(prefix, "CMAKE_PREFIX_PATH", kTier));
      add_beside_users(prefix, "CMAKE_PREFIX_PATH");
      if (ends_with(prefix, "-packages"))
        add_wheels(places, prefix, search_hints, "CMAKE_PREFIX_PATH", kTier);
    }
    for (const auto& [name, kind] : {std::pair{"CMAKE_LIBRARY_PATH", &Place::library_dirs},
                                     std::pair{"CMAKE_INCLUDE_PATH", &Place::include_dirs}}) {
      add_directories(places, inputs_.paths((inputs_.*read)(name)), kind, name, kTier);
    }
    if (!search_hints.path_comes_first) continue;
    for (const auto& directory : inputs_.paths((inputs_.*read)("CMAKE_PROGRAM_PATH"))) {
      places.push_back(prefix_place(prefix_of(directory), "CMAKE_PROGRAM_PATH", kTier));
      places.back().program_dir = directory;
    }
  }
  return places;
}

Search::Places Search::wheels_in(const Environment& active, const SearchHints& search_hints) const {
  Places places;
  if (search_hints.wheel_dirs.empty()) return places;
  for (const auto& site_packages : site_packages_of(host_, active.prefix)) {
    add_wheels(places, site_packages, search_hints, active.origin, Tier::kEnvironment);
  }
  return places;
}

Place Search::pkg_config_place(const std::string& directory,
                               const SearchHints& search_hints) const {
  Place place;
  for (const auto& name : search_hints.pkg_config_names) {
    if (!host_.is_directory(directory) || !host_.is_file(directory + "/" + name + ".pc")) continue;
    const PkgConfig parsed = read_pkg_config(host_, directory, name);
    const std::string sysroot = inputs_.path(inputs_.environment("PKG_CONFIG_SYSROOT_DIR"));
    const auto existing = [&](const Strings& named) {
      Strings directories;
      for (const auto& entry : named) {
        const std::string path = inputs_.path(is_within(entry, sysroot) ? entry : sysroot + entry);
        if (host_.is_directory(path)) add_once(directories, path);
      }
      return directories;
    };
    place.include_dirs = existing(parsed.include_dirs);
    place.library_dirs = existing(parsed.library_dirs);
    // A tree that was moved names directories that are gone; it still lies around its .pc file.
    place.prefix =
        prefix_of(place.library_dirs.empty() ? parent_of(directory) : place.library_dirs[0]);
    if (name_of(place.prefix) == "share") place.prefix = parent_of(place.prefix);
    break;
  }
  return place;
}

Search::Places Search::module_exports(const SearchHints& search_hints) const {
  constexpr Tier kTier = Tier::kModule;
  Places places;
  const auto listed = [this](const char* name) { return inputs_.paths(inputs_.environment(name)); };
  for (const char* name : {"PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR"}) {
    for (const auto& directory : listed(name)) {
      Place place = pkg_config_place(directory, search_hints);
      place.origin = name;
      place.tier = kTier;
      if (!place.prefix.empty()) places.push_back(std::move(place));
    }
  }
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"}) {
    add_directories(places, listed(name), &Place::include_dirs, name, kTier);
  }
  for (const char* name : {"LIBRARY_PATH", "LD_LIBRARY_PATH"}) {
    add_directories(places, listed(name), &Place::library_dirs, name, kTier);
  }
  for (const auto& directory : search_hints.wheel_dirs.empty() ? Strings{} : listed("PYTHONPATH")) {
    add_wheels(places, directory, search_hints, "PYTHONPATH", kTier);
  }
  return places;
}

Search::Places Search::program_path(bool with_system) const {
  Places places;
  std::set<std::string> identities;  // /bin is often /usr/bin
  for (const auto& directory : inputs_.paths(inputs_.environment("PATH"), ":")) {
    const std::string identity = with_system ? host_.stat(directory).identity : "";
    if (!identity.empty() && !identities.insert(identity).second) continue;
    Place place = prefix_place(prefix_of(directory), "PATH", Tier::kModule);
    if (with_system) place.program_dir = directory;
    if (place.prefix == "/") place.prefix = "/usr";
    // /usr/bin is on every PATH, and says nothing about libraries.
    if (with_system || !is_system_prefix(place.prefix)) places.push_back(std::move(place));
  }
  return places;
}

Search::Places Search::toolkits(const SearchHints& search_hints) const {
  Places places;
  for (const auto& name : search_hints.toolkit_roots) {
    std::string root = inputs_.path(inputs_.value(name));
    if (root.empty()) continue;
    if (host_.is_file(root)) root = prefix_of(parent_of(root));
    places.push_back(prefix_place(root, name, Tier::kToolkit));
    for (const auto& pattern : search_hints.toolkit_dirs) {
      for (const auto& prefix : host_.glob(join_path(root, for_target(pattern)))) {
        places.push_back(prefix_place(inputs_.path(prefix), name, Tier::kToolkit));
      }
    }
  }
  return places;
}

Search::Places Search::system_prefixes() const {
  Places places;
  const auto listed = [this](const char* name) {
    return inputs_.paths(inputs_.variable(name), ";");
  };
  const Strings installs_to = listed("CMAKE_INSTALL_PREFIX");
  const bool uses_install_prefix = inputs_.cmake_flag(
      "CMAKE_FIND_USE_INSTALL_PREFIX", !inputs_.cmake_flag("CMAKE_FIND_NO_INSTALL_PREFIX"));
  // In a configure the list has the three usual prefixes, and what the project put around them.
  Strings prefixes = listed("CMAKE_SYSTEM_PREFIX_PATH");
  for (const char* usual : {"/usr/local", "/usr", "/"}) add_once(prefixes, usual);
  for (const auto& prefix : installs_to) add_once(prefixes, prefix);
  for (const auto& prefix : prefixes) {
    if (is_system_prefix(prefix)) {
      places.push_back(prefix_place(prefix, "system", Tier::kSystem));
    } else if (has(installs_to, prefix)) {
      if (uses_install_prefix)
        places.push_back(prefix_place(prefix, "CMAKE_INSTALL_PREFIX", Tier::kSystem));
    } else if (host_.is_directory(join_path(prefix, "include"))) {
      places.push_back(prefix_place(prefix, "CMAKE_SYSTEM_PREFIX_PATH", Tier::kSystem));
    }
  }
  for (const auto& [name, kind] : {std::pair{"CMAKE_SYSTEM_LIBRARY_PATH", &Place::library_dirs},
                                   std::pair{"CMAKE_SYSTEM_INCLUDE_PATH", &Place::include_dirs}}) {
    for (const auto& directory : listed(name)) {
      // CMake's own entries are for X11.
      if (!ends_with(directory, "/X11"))
        add_directories(places, {directory}, kind, name, Tier::kSystem);
    }
  }
  return places;
}

Search::Places Search::well_known(const SearchHints& search_hints) const {
  Places places;
  for (const auto& pattern : search_hints.vendor_dirs) {
    const auto add = [&](const std::string& root) {
      for (const auto& prefix : host_.glob(root + for_target(pattern))) {
        places.push_back(prefix_place(prefix, "well-known directory", Tier::kSystem));
      }
    };
    if (!toolchain_.sysroot.empty()) add(toolchain_.sysroot);
    add("");
  }
  if (search_hints.wheel_dirs.empty()) return places;
  const std::string home = inputs_.environment("HOME");
  for (const auto& pattern : {home + "/.local/lib/python3*/site-packages",
                              std::string("/usr/local/lib/python3*/*-packages")}) {
    for (const auto& site_packages : host_.glob(pattern)) {
      add_wheels(places, site_packages, search_hints, "system Python", Tier::kSystem);
    }
  }
  return places;
}

void Search::each_place(const std::string& package, const SearchHints& search_hints,
                        const std::function<bool(const Place&)>& visit) const {
  std::set<std::string> seen;
  const auto stops_in = [&](Places places) {
    for (const Place& place : root_path_filter_.apply(std::move(places))) {
      const std::string key = place.prefix + '\n' + join(place.include_dirs, "\n") + '\n' +
                              join(place.library_dirs, "\n") + '\n' + place.program_dir +
                              place.file;
      if (seen.insert(key).second && !visit(place)) return true;
    }
    return false;
  };
  const bool uses_environment = inputs_.cmake_flag("CMAKE_FIND_USE_SYSTEM_ENVIRONMENT_PATH", true);
  const bool path_first = search_hints.path_comes_first;
  if (stops_in(hints(package, search_hints)) || stops_in(prefix_paths(search_hints))) return;
  if (uses_environment && path_first && stops_in(program_path(true))) return;
  for (const auto& active : environments_.in_order) {
    if (stops_in({prefix_place(active.prefix, active.origin, Tier::kEnvironment)}) ||
        stops_in(wheels_in(active, search_hints))) {
      return;
    }
  }
  if (uses_environment && stops_in(module_exports(search_hints))) return;
  if (uses_environment && !path_first && stops_in(program_path(false))) return;
  if (stops_in(toolkits(search_hints))) return;
  if (!inputs_.cmake_flag("CMAKE_FIND_USE_CMAKE_SYSTEM_PATH", true)) return;
  if (!stops_in(system_prefixes())) stops_in(well_known(search_hints));
}

}  // namespace clusterdetect
