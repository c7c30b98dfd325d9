#include "core/resolve/needs.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/resolve/soundness.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

// These come with the GPU or NPU driver, on the node that runs the job.
bool is_driver_library(const std::string& name) {
  const Strings starts = {"libcuda.so", "libnvidia-", "libascend_hal.so", "libdcmi.so"};
  return std::any_of(starts.begin(), starts.end(),
                     [&name](const std::string& start) { return starts_with(name, start); });
}

// These come with every toolchain. Only their symbol versions are in doubt.
bool is_toolchain_library(const std::string& name) {
  return starts_with(name, "ld-linux") || starts_with(name, "ld64.so") ||
         has({"libc", "libm", "libdl", "librt", "libutil", "libpthread", "libgcc_s", "libstdc++"},
             name.substr(0, name.find(".so")));
}

bool is_taken_for_granted(const std::string& name) {
  return is_toolchain_library(name) || is_driver_library(name);
}

// The newest version of the same family, as GLIBC_2.17 for GLIBC_2.34.
std::string newest_like(const std::string& version, const Strings& defined) {
  const std::string family = version.substr(0, version.rfind('_') + 1);
  std::string newest;
  for (const auto& other : defined) {
    if (starts_with(other, family) &&
        (newest.empty() ||
         compare_versions(other.substr(family.size()), newest.substr(family.size())) > 0)) {
      newest = other;
    }
  }
  return newest.empty() ? "no such version" : newest;
}

// Where a library's companions may be, beside its own directory and the system's.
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

class SharedNeeds {
 public:
  SharedNeeds(Finder& finder, Install& install)
      : finder_(finder),
        linker_(finder.linker()),
        toolchain_(finder.toolchain()),
        install_(install) {}

  void check() {
    // The linker does not look in these for needs, so what is found there is named on its line.
    Strings last_resort = {parent_of(install_.binary),
                           parent_of(finder_.host().real_path(install_.binary))};
    append(last_resort, companion_dirs(finder_));
    closure_ = linker_.load(install_.binary, last_resort, is_taken_for_granted);
    for (const auto& need : closure_) check_resolved(need);
    check_versions(install_.binary);
    for (const auto& need : closure_) {
      if (install_.usable()) check_versions(need.path);
    }
  }

 private:
  void check_resolved(const Loaded& need) {
    const std::string needs = need.needed_by + " needs " + need.name;
    if (need.path.empty()) {
      // The linker reads ld.so.conf itself, so a stale cache stops only the program.
      for (const auto& directory : linker_.system().configured_directories()) {
        const std::string path = join_path(directory, need.name);
        if (finder_.host().is_file(path) &&
            linker_.binary(path).architecture == toolchain_.architecture) {
          return install_.warnings.push_back(needs +
                                             ", which will not load until ldconfig has been run");
        }
      }
      install_.refuse(
          Reason::kMissingDependency, needs + ", which is nowhere on the search path",
          "install what provides " + need.name + ", or add its directory to LD_LIBRARY_PATH");
    } else if (const Binary& binary = linker_.binary(need.path);
               binary.kind != BinaryKind::kShared) {
      install_.refuse(Reason::kMissingDependency,
                      needs + ", and " + need.path + " is damaged: " +
                          (binary.problem.empty() ? "it is no shared library" : binary.problem),
                      "reinstall what provides " + need.name);
    } else if (need.chosen_by.empty()) {
      add_once(install_.link_libraries, need.path);
      if (!toolchain_.is_cross && finder_.loader().find(need.name).path.empty()) {
        install_.warnings.push_back(needs + " and has no run path to it; to run, add " +
                                    parent_of(need.path) + " to LD_LIBRARY_PATH");
      }
    } else if (toolchain_.is_cross || !toolchain_.sysroot.empty() ||
               need.chosen_by == "LD_LIBRARY_PATH") {
      // A cross linker follows less than the loader does, and `ninja` may run in another shell.
      add_once(install_.link_options, "-Wl,-rpath-link," + parent_of(need.path));
    }
  }

  // The copy that the compiler driver puts on the link line.
  const std::string& toolchain_copy(const std::string& name) {
    const auto [known, is_new] = toolchain_copies_.emplace(name, "");
    if (!is_new) return known->second;
    Strings directories = toolchain_.link_directories;
    append(directories, default_library_directories(toolchain_.architecture, toolchain_.sysroot));
    for (const auto& directory : directories) {
      for (const auto& path : {name == "libstdc++.so.6" ? join_path(directory, "libstdc++.so") : "",
                               join_path(directory, name)}) {
        if (finder_.host().is_file(path) &&
            linker_.binary(path).architecture == toolchain_.architecture) {
          return known->second = path;
        }
      }
    }
    return known->second;
  }

  bool provides(Loader& loader, const std::string& library, const std::string& version) {
    if (library.empty()) return true;
    const Strings& defined = loader.binary(library).versions_defined;
    return defined.empty() || has(defined, version);
  }

  // conda's libraries bring a newer libstdc++ along. Linking that one serves them and the program.
  bool borrows_own_runtime(const VersionNeed& need) {
    if (need.library != "libstdc++.so.6" && need.library != "libgcc_s.so.1") return false;
    const std::string own = join_path(parent_of(install_.binary), need.library);
    if (!finder_.host().is_file(own) || !has(linker_.binary(own).versions_defined, need.version) ||
        is_system_prefix(prefix_of(parent_of(own)))) {
      return false;
    }
    add_once(install_.link_libraries, own);
    add_once(install_.notes, "it needs a newer " + need.library +
                                 " than the compiler's, so programs must link " + own);
    return true;
  }

  void check_versions(const std::string& path) {
    for (const auto& need : linker_.binary(path).versions_needed) {
      const bool of_toolchain = is_toolchain_library(need.library);
      // glibc's lesser libraries gain no version that libc and libm do not.
      if (of_toolchain &&
          !has({"libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1"}, need.library))
        continue;
      std::string provider = of_toolchain ? toolchain_copy(need.library) : "";
      for (const auto& loaded : closure_) {
        if (loaded.name == need.library) provider = loaded.path;
      }
      const auto lack = [&](Loader& loader, const std::string& library) {
        return path + " needs " + need.version + ", but " + library + " has " +
               newest_like(need.version, loader.binary(library).versions_defined);
      };
      if (provides(linker_, provider, need.version)) {
        if (need.library != "libc.so.6" || toolchain_.sysroot.empty() || toolchain_.is_cross)
          continue;
        const std::string running = finder_.loader().find_in_system(need.library).path;
        if (!provides(finder_.loader(), running, need.version) && install_.warnings.empty()) {
          install_.warnings.push_back("it will link, but not run on this machine: " +
                                      lack(finder_.loader(), running));
        }
      } else if (!of_toolchain) {
        install_.refuse(Reason::kMissingDependency, lack(linker_, provider),
                        "take both libraries from one source");
      } else if (!borrows_own_runtime(need)) {
        const bool is_glibc = starts_with(need.version, "GLIBC_");
        install_.refuse(Reason::kAbiMismatch, lack(linker_, provider),
                        is_glibc ? "use a newer sysroot (with conda, a newer sysroot_linux-64), or "
                                   "a copy built for this glibc"
                                 : "use a newer compiler, or a copy built with this one");
      }
    }
  }

  Finder& finder_;
  Loader& linker_;
  const Toolchain& toolchain_;
  Install& install_;
  std::vector<Loaded> closure_;
  Variables toolchain_copies_;
};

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

}  // namespace

std::string find_plain_library(Finder& finder, const Install& install, const std::string& name) {
  const Toolchain& toolchain = finder.toolchain();
  Strings directories = {parent_of(install.library)};
  append(directories, companion_dirs(finder));
  if (name == "cudart" || name == "cudart_static") {
    append(directories, library_dirs_of(finder.host(), prefix_of(finder.cuda().include_dir),
                                        toolchain.multiarch));
  }
  directories.push_back(toolchain.sysroot + "/usr/local/lib");
  append(directories, default_library_directories(toolchain.architecture, toolchain.sysroot));
  for (const auto& directory : directories) {
    for (const char* ending : {".so", ".a"}) {
      Install candidate;
      candidate.library = join_path(directory, "lib" + name + ending);
      if (!finder.host().is_file(candidate.library)) continue;
      check_library_file(finder, candidate);
      if (candidate.usable()) return candidate.library;
    }
  }
  // A full path links without the development package's link.
  for (const auto& directory : directories) {
    for (const auto& file : finder.host().list(directory, "lib" + name + ".so.[0-9]*")) {
      if (finder.linker().binary(join_path(directory, file)).architecture ==
          toolchain.architecture) {
        return join_path(directory, file);
      }
    }
  }
  return {};
}

void link_with(Finder& finder, Install& install, const std::string& name) {
  if (has({"pthread", "dl", "rt", "m", "util", "atomic", "stdc++"}, name))
    return add_once(install.link_libraries, name);
  const std::string library = find_plain_library(finder, install, name);
  add_once(install.link_libraries, library);
  if (library.empty()) {
    install.refuse(Reason::kMissingDependency,
                   install.library + " must be linked with lib" + name + ", which was not found",
                   "install lib" + name + " with its development files, or use a shared build");
  }
}

void link_with_package(Finder& finder, Install& install, const std::string& name) {
  const Package& package = package_named(name, "");
  const auto& other = finder.find(package).chosen;
  if (!other) return link_with(finder, install, package.libraries[0]);
  add_once(install.link_libraries, other->library);
  for (const auto& library : other->link_libraries) add_once(install.link_libraries, library);
}

void check_needs(Finder& finder, const Package& package, Install& install) {
  if (!install.is_static) return SharedNeeds(finder, install).check();
  check_position(finder, install);
  // An archive does not say what it needs, but its .pc file may.
  for (const auto& pc_name : package.search_hints.pkg_config_names) {
    const Strings names =
        read_pkg_config(finder.host(), parent_of(install.library) + "/pkgconfig", pc_name)
            .libraries;
    if (names.empty() || name_of(install.library) != "lib" + names[0] + ".a") continue;
    for (const auto& name : names) {
      if (name != names[0]) link_with(finder, install, name);
    }
  }
  for (const auto& name : package.static_needs) link_with(finder, install, name);
}

}  // namespace clusterdetect
