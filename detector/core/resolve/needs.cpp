#include "core/resolve/needs.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/resolve/soundness.h"
#include "core/search/flags.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

// ld reads each archive once, so a library must follow all that use it.
void put_last(Strings& libraries, const std::string& library) {
  libraries.erase(std::remove(libraries.begin(), libraries.end(), library), libraries.end());
  libraries.push_back(library);
}

Strings pkg_config_dirs(Finder& finder, const Install& install) {
  const Toolchain& toolchain = finder.toolchain();
  Strings directories = {parent_of(install.library) + "/pkgconfig"};
  append(directories, finder.inputs().paths(finder.inputs().environment("PKG_CONFIG_PATH")));
  Strings library_dirs = companion_dirs(finder);
  append(library_dirs, default_library_directories(toolchain.architecture, toolchain.sysroot));
  for (const auto& directory : library_dirs) add_once(directories, directory + "/pkgconfig");
  return directories;
}

// What `pkg-config --static --libs` would print.
// NOLINTNEXTLINE(misc-no-recursion): the budget ends it
void add_static_words(Finder& finder, const Strings& directories, const PkgConfig& module,
                      Strings& words, int& budget) {
  append(words, module.link_words);
  for (const auto& name : module.required) {
    for (const auto& directory : --budget < 0 ? Strings{} : directories) {
      if (!finder.host().is_file(directory + "/" + name + ".pc")) continue;
      add_static_words(finder, directories, read_pkg_config(finder.host(), directory, name), words,
                       budget);
      break;
    }
  }
}

// The archives of one install share private symbols, which its shared libraries do not export.
void link_with_own_first(Finder& finder, const Package& package, const std::string& name,
                         const Strings& first_dirs, Install& install) {
  const auto owns_it = [&name](const Package& owner) {
    return has(owner.libraries, name) || has(owner.siblings, name);
  };
  const std::string archive = parent_of(install.library) + "/lib" + name + ".a";
  if ((owns_it(package) ||
       (!package.part_of.empty() && owns_it(package_named(package.part_of, "")))) &&
      finder.host().is_file(archive))
    return put_last(install.link_libraries, archive);
  link_with(finder, install, name, first_dirs);
}

void add_pkg_config_needs(Finder& finder, const Package& package, const PkgConfig& module,
                          Install& install) {
  Strings words;
  int budget = 256;
  add_static_words(finder, pkg_config_dirs(finder, install), module, words, budget);
  Strings directories;
  for (const auto& directory : flag_values(words, "-L")) {
    // A tree that was moved still names the system's directories.
    if (!is_system_prefix(prefix_of(directory))) add_once(directories, tidy_path(directory));
  }
  for (const auto& word : words) {
    if (starts_with(word, "-l") && word != "-l" + module.libraries[0]) {
      link_with_own_first(finder, package, word.substr(2), directories, install);
    } else if (word == "-pthread" || word == "-fopenmp") {
      link_with(finder, install, word == "-pthread" ? "pthread" : "gomp");
    } else if (starts_with(word, "/") && finder.host().is_file(word)) {
      put_last(install.link_libraries, word);
    }
  }
  // These draw in members that only register themselves, and that no call would reach.
  Strings arguments = linker_arguments(words);
  append(arguments, words);
  for (const char* option : {"--undefined=", "-u"}) {
    for (const auto& symbol : flag_values(arguments, option))
      add_once(install.link_options, "-Wl,--undefined=" + symbol);
  }
}

}  // namespace

Strings companion_dirs(Finder& finder) {
  const Toolchain& toolchain = finder.toolchain();
  Strings directories;
  for (const auto& environment : finder.search().environments().in_order) {
    directories.push_back(join_path(environment.prefix, "lib"));
  }
  for (const auto& root : finder.search().root_path_filter().roots()) {
    append(directories, default_library_directories(toolchain.architecture, root));
  }
  append(directories, toolchain.link_directories);
  return directories;
}

void check_position(Finder& finder, Install& install) {
  const Toolchain& toolchain = finder.toolchain();
  const PositionDependence members = position_dependence(finder.host(), install.binary);
  const auto names = [&install](const std::string& member) {
    return install.library + " has " + member + ", which was compiled without -fPIC";
  };
  if (!members.not_for_pie.empty() && toolchain.allows_fixed_position) {
    install.link_options.emplace_back("-no-pie");
    install.notes.push_back(names(members.not_for_pie) +
                            ": it links only into executables that are not PIE");
  } else if (!members.not_for_pie.empty() ||
             (!members.not_for_shared.empty() && toolchain.builds_shared)) {
    install.refuse(
        Reason::kNotPic,
        names(members.not_for_pie.empty() ? members.not_for_shared : members.not_for_pie),
        "build it as a shared library or with -fPIC, or link only executables, with -no-pie");
  } else if (!members.not_for_shared.empty()) {
    install.notes.push_back(names(members.not_for_shared) + ": it links only into executables");
  }
}

std::string find_plain_library(Finder& finder, const Install& install, const std::string& name,
                               const Strings& first_dirs) {
  const Toolchain& toolchain = finder.toolchain();
  Strings directories = {parent_of(install.library)};
  append(directories, first_dirs);
  append(directories, companion_dirs(finder));
  if (name == "cudart" || name == "cudart_static") {
    append(directories, library_dirs_of(finder.host(), prefix_of(finder.cuda().include_dir),
                                        toolchain.multiarch));
  }
  directories.push_back(toolchain.sysroot + "/usr/local/lib");
  append(directories, default_library_directories(toolchain.architecture, toolchain.sysroot));
  const bool is_static_link = toolchain.link_flags.is_static;
  for (const auto& directory : directories) {
    for (const auto& ending : is_static_link ? Strings{".a"} : Strings{".so", ".a"}) {
      Install candidate;
      candidate.library = join_path(directory, "lib" + name + ending);
      if (!finder.host().is_file(candidate.library)) continue;
      check_library_file(finder, candidate);
      if (candidate.usable()) return candidate.library;
    }
  }
  // A full path links without the development package's link.
  for (const auto& directory : is_static_link ? Strings{} : directories) {
    for (const auto& file : finder.host().list(directory, "lib" + name + ".so.[0-9]*")) {
      if (finder.loader().binary(join_path(directory, file)).architecture ==
          toolchain.architecture) {
        return join_path(directory, file);
      }
    }
  }
  return {};
}

std::string find_driver_stub(Finder& finder, const Install& install, const Loaded& need) {
  Strings directories = {parent_of(need.needed_by)};
  for (const auto& prefix :
       {install.prefix, prefix_of(finder.cuda().include_dir), finder.cuda().root}) {
    if (!prefix.empty())
      append(directories, library_dirs_of(finder.host(), prefix, finder.toolchain().multiarch));
  }
  append(directories, companion_dirs(finder));
  append(directories,
         default_library_directories(finder.toolchain().architecture, finder.toolchain().sysroot));
  for (auto& directory : directories) directory += name_of(directory) == "stubs" ? "" : "/stubs";
  directories.push_back(join_path(install.prefix, "devlib"));  // Ascend's
  std::string stub =
      finder.loader().first_in(directories, need.name.substr(0, need.name.find(".so")) + ".so");
  return !stub.empty() && finder.loader().binary(stub).soname == need.name ? stub : need.path;
}

void link_with(Finder& finder, Install& install, const std::string& name,
               const Strings& first_dirs) {
  const std::string library =
      is_runtime_name(name) ? name : find_plain_library(finder, install, name, first_dirs);
  if (library.empty()) return add_once(install.absent_libraries, name);
  put_last(install.link_libraries, library);
}

void link_with_install(const Install& other, Install& install) {
  put_last(install.link_libraries, other.library);
  for (const auto& library : other.link_libraries) put_last(install.link_libraries, library);
  for (const auto& option : other.link_options) add_once(install.link_options, option);
  for (const auto& directory : other.first_run_path) add_once(install.first_run_path, directory);
}

void link_with_package(Finder& finder, Install& install, const std::string& name) {
  const Package& package = package_named(name, "");
  const auto& other = finder.find(package).chosen;
  if (!other) return link_with(finder, install, package.libraries[0]);
  link_with_install(*other, install);
}

void add_static_needs(Finder& finder, const Package& package, Install& install) {
  for (const auto& name : package.search_hints.pkg_config_names) {
    const PkgConfig module =
        read_pkg_config(finder.host(), parent_of(install.library) + "/pkgconfig", name);
    if (!module.libraries.empty() && name_of(install.library) == "lib" + module.libraries[0] + ".a")
      add_pkg_config_needs(finder, package, module, install);
  }
  for (const auto& name : package.static_needs) {
    const auto is_named = [&name](const std::string& library) {
      return starts_with(name_of(library), "lib" + name + ".");
    };
    if (std::none_of(install.link_libraries.begin(), install.link_libraries.end(), is_named))
      link_with_own_first(finder, package, name, {}, install);
  }
}

}  // namespace clusterdetect
