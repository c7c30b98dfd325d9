#include "core/policy/cautions.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/resolve/versions.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

bool is_among(Host& host, const std::string& directory, const Strings& directories) {
  return std::any_of(directories.begin(), directories.end(),
                     [&](const std::string& other) { return host.same_file(directory, other); });
}

bool needs_run_path(Finder& finder, const std::string& library) {
  const Toolchain& toolchain = finder.toolchain();
  return contains(name_of(library), ".so") &&
         !starts_with(library, "/usr/lib/" + toolchain.multiarch) &&
         !is_within(library, toolchain.sysroot) &&
         !is_among(finder.host(), parent_of(library),
                   finder.loader().system().default_directories());
}

// Says so if the copy that is linked is not the one that will load.
void check_what_loads(Finder& finder, const Package& package, Install& install) {
  Host& host = finder.host();
  const Toolchain& toolchain = finder.toolchain();
  if (install.is_static || install.binary.empty() || toolchain.is_cross ||
      finder.search().environments().in_conda_build) {
    return;
  }
  const std::string soname = finder.loader().binary(install.binary).soname;
  if (soname.empty()) return;
  const std::string directory = parent_of(install.binary);
  const Loaded loaded = finder.loader().find(soname);
  if (host.same_file(loaded.path, install.binary)) return;
  const LinkFlags& flags = toolchain.link_flags;
  // conda's compilers add their own prefix to the run path.
  const bool is_in_flags =
      is_among(host, directory, flags.run_path) ||
      (toolchain.has_conda_sysroot() && is_within(toolchain.compiler, install.prefix));
  // CMake leaves out of the run path what the compiler searches anyway, as with LIBRARY_PATH.
  if (toolchain.sets_run_path && !is_in_flags && needs_run_path(finder, install.binary) &&
      (is_among(host, directory, toolchain.link_directories) || directory == "/usr/lib64")) {
    add_once(install.link_options, "-Wl,-rpath," + directory);
    install.notes.push_back(
        "CMake gives no run path to " + directory +
        ", since the compiler searches it, so only ClusterDetect's imported target adds one");
  }
  if (loaded.path.empty()) {
    if (!host.is_file(join_path(directory, soname)) &&
        !host.is_file(join_path(parent_of(host.real_path(install.binary)), soname))) {
      install.warnings.push_back(install.library + " will link but not load: programs ask for " +
                                 soname + ", and there is no such file beside it");
    }
    return;
  }
  const bool has_rpath = flags.inherits_run_path && (is_in_flags || toolchain.sets_run_path) &&
                         !is_system_prefix(install.prefix);
  const bool is_forced =
      loaded.route == Route::kPreload || (loaded.route == Route::kLibraryPath && !has_rpath);
  if (!is_forced && is_in_flags) return;
  const std::string version = version_of_library(host, package, loaded.path);
  const bool is_older = !version.empty() && compare_versions(version, install.version) < 0;
  const auto with_version = [](const std::string& path, const std::string& number) {
    return number.empty() ? path : path + " (" + number + ")";
  };
  const std::string loads =
      with_version(loaded.path, version) + (is_older ? ", which is older," : "") + " will load";
  const std::string linked = with_version(install.library, install.version) + " is linked, but ";
  const std::string route = word_for(loaded.route);
  if (is_forced) {
    install.warnings.push_back(linked + loads + " because of " + route + "; put " + directory +
                               " first in LD_LIBRARY_PATH" +
                               (loaded.route == Route::kPreload ? " and drop the preload" : ""));
  } else if (toolchain.sets_run_path || !is_older || install.tier == Tier::kEnvironment ||
             is_conda_environment(host, install.prefix)) {
    install.notes.push_back("without a run path, as after installing, " + loads + " (" + route +
                            ")");
  } else {
    install.warnings.push_back(linked + "without a run path " + loads + " (" + route +
                               "); link with -Wl,-rpath," + directory);
  }
}

void check_mixed_stack(Finder& finder, const Report& report, const Package& package,
                       Install& install) {
  if (!package.uses_verbs() && !has(install.features, "ibverbs")) return;
  const Outcome* asked = report.outcome("ibverbs");
  const auto& verbs =
      (asked != nullptr ? *asked : finder.find(package_named("IBVerbs", ""))).chosen;
  if (!verbs) return;
  const auto is_conda = [&](const Install& copy) {
    return copy.prefix == report.conda_prefix || is_conda_environment(finder.host(), copy.prefix);
  };
  const bool verbs_in_conda = is_system_prefix(install.prefix) && is_conda(*verbs);
  if (!verbs_in_conda && !(is_system_prefix(verbs->prefix) && is_conda(install))) return;
  install.warnings.push_back(
      "this stack mixes conda and system copies: " + package.name + " is from " + install.prefix +
      " and verbs from " + verbs->prefix +
      (verbs_in_conda ? "; install " + package.name +
                            " in the environment too, or set IBVerbs_ROOT=" + install.prefix
                      : "; to have one source: conda install -c conda-forge rdma-core"));
}

// The first header of this name in these directories, if it is another than the install's.
std::string other_header_in(Host& host, const Strings& directories, const Package& package,
                            const Install& install) {
  for (const auto& directory : directories) {
    std::string header = join_path(directory, package.header);
    if (host.is_file(header) &&
        !host.same_file(header, join_path(install.include_dir, package.header)))
      return header;
  }
  return {};
}

// A directory that comes to the compile line for another reason may hold a header of the same name.
// Our targets then lead the include path with a view, since -I beats CPATH and every -isystem.
void check_shadowing(Finder& finder, const Report& report, const Package& package,
                     Install& install) {
  Host& host = finder.host();
  const Toolchain& toolchain = finder.toolchain();
  if (install.include_dir.empty()) return;
  const std::string chosen = join_path(install.include_dir, package.header);
  Strings certain = toolchain.include_dirs;
  certain.erase(std::find(certain.begin(), certain.end(), install.include_dir), certain.end());
  if (prefix_of(install.include_dir) == "/usr") {
    append(certain, finder.inputs().paths(finder.inputs().environment("CPLUS_INCLUDE_PATH")));
    certain.emplace_back("/usr/local/include");
  }
  const std::string tree = finder.inputs().variable("CMAKE_BINARY_DIR");
  // Its own further directories come later, unless CMake leaves out the first as the compiler's.
  Strings possible = tree.empty() ? Strings{} : install.more_include_dirs;
  for (const auto& other : report.outcomes) {
    if (!other.chosen || is_system_prefix(prefix_of(other.chosen->include_dir))) continue;
    add_once(possible, other.chosen->include_dir);
    if (other.package != &package) append(possible, other.chosen->more_include_dirs);
  }
  const std::string winner = other_header_in(host, certain, package, install);
  const std::string rival =
      winner.empty() ? other_header_in(host, possible, package, install) : winner;
  if (rival.empty()) return;
  const std::string directory = rival.substr(0, rival.size() - package.header.size() - 1);
  const std::string shadows =
      rival + " is not part of the chosen " + package.name + " and would shadow " + chosen;
  if (!winner.empty() && (tree.empty() || has(flag_values(toolchain.command, "-I"), directory))) {
    install.warnings.push_back(shadows + "; take " + directory +
                               " off the include path, or use that copy");
  } else if (tree.empty()) {
    install.notes.push_back(shadows + " if its directory came first");
  } else {
    install.header_view = tree + "/CMakeFiles/ClusterDetect/views/" + package.name + "-" +
                          short_hash(install.include_dir + install.version) + "/first";
    install.notes.push_back(shadows + ", so the imported targets put the chosen headers first");
  }
}

void mention_rivals(const Outcome& outcome, Install& chosen) {
  if (!outcome.package->mentions_rivals || chosen.tier <= Tier::kHint) return;
  for (const Install* other : outcome.candidates()) {
    if (!other->usable() || other->prefix == chosen.prefix || other->tier > Tier::kModule ||
        (other->tier == Tier::kModule && other->origin != "PATH"))
      continue;
    return chosen.notes.push_back("there is another in " + other->prefix + " (" + other->origin +
                                  "), later in the search order; " +
                                  outcome.package->entries[0].name + " chooses");
  }
}

}  // namespace

Strings runtime_dirs_of(Finder& finder, const Install& install) {
  Strings libraries = {install.binary};
  append(libraries, install.link_libraries);
  Strings directories;
  for (const auto& library : libraries) {
    if (needs_run_path(finder, library)) add_once(directories, parent_of(library));
  }
  return directories;
}

void warn_of_rivals(Finder& finder, Report& report) {
  for (auto& outcome : report.outcomes) {
    if (!outcome.chosen) continue;
    check_what_loads(finder, *outcome.package, *outcome.chosen);
    check_shadowing(finder, report, *outcome.package, *outcome.chosen);
  }
}

void add_cautions(Finder& finder, Report& report) {
  for (auto& outcome : report.outcomes) {
    if (!outcome.chosen) continue;
    const Package& package = *outcome.package;
    Install& install = *outcome.chosen;
    check_mixed_stack(finder, report, package, install);
    mention_rivals(outcome, install);
    if (package.advise != nullptr)
      package.advise(finder.inputs(), !report.verbs_devices.empty(), install);
    install.runtime_dirs = runtime_dirs_of(finder, install);
    for (const auto& directory : install.runtime_dirs) add_once(report.runtime_dirs, directory);
  }
}

}  // namespace clusterdetect
