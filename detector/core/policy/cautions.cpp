#include "core/policy/cautions.h"

#include <algorithm>

#include "core/base/path.h"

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
                   default_library_directories(toolchain.architecture, ""));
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
  const bool is_forced = starts_with(loaded.chosen_by, "LD_");
  // CMake leaves out of the run path what the compiler searches anyway, as with LIBRARY_PATH.
  const bool loses_run_path = toolchain.sets_run_path &&
                              is_among(host, directory, toolchain.link_directories) &&
                              !is_within(toolchain.compiler, install.prefix);
  if (loaded.path.empty()) {
    if (!host.is_file(join_path(directory, soname)) &&
        !host.is_file(join_path(parent_of(host.real_path(install.binary)), soname))) {
      install.warnings.push_back(install.library + " will link but not load: programs ask for " +
                                 soname + ", and there is no such file beside it");
    } else if (loses_run_path) {
      install.warnings.push_back(directory +
                                 " is on LIBRARY_PATH, so CMake gives programs no run path to it; "
                                 "add it to LD_LIBRARY_PATH too");
    }
    return;
  }
  const std::string version =
      package.library_version == nullptr ? "" : package.library_version(host, loaded.path);
  const bool is_older = !version.empty() && compare_versions(version, install.version) < 0;
  const auto with_version = [](const std::string& path, const std::string& number) {
    return number.empty() ? path : path + " (" + number + ")";
  };
  const std::string loads =
      with_version(loaded.path, version) + (is_older ? ", which is older," : "") + " will load";
  const std::string linked = with_version(install.library, install.version) + " is linked, but ";
  if (is_forced) {
    install.warnings.push_back(linked + loads + " because of " + loaded.chosen_by + "; put " +
                               directory + " first in LD_LIBRARY_PATH" +
                               (loaded.chosen_by == "LD_PRELOAD" ? " and drop the preload" : ""));
  } else if (loses_run_path) {
    install.warnings.push_back(linked + loads + " (" + loaded.chosen_by +
                               "): CMake gives no run path to a directory on LIBRARY_PATH; add " +
                               directory + " to LD_LIBRARY_PATH");
  } else if (toolchain.sets_run_path || !is_older || install.tier == Tier::kEnvironment) {
    install.notes.push_back("without a run path, as after installing, " + loads + " (" +
                            loaded.chosen_by + ")");
  } else {
    install.warnings.push_back(linked + "without a run path " + loads + " (" + loaded.chosen_by +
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

// A directory that comes to the compile line for another reason may hold a header of the same name.
void check_shadowing(Finder& finder, const Report& report, const Package& package,
                     Install& install) {
  Host& host = finder.host();
  const Inputs& inputs = finder.inputs();
  if (install.include_dir.empty()) return;
  Strings earlier = inputs.paths(inputs.environment("CPATH"));
  const auto own = std::find(earlier.begin(), earlier.end(), install.include_dir);
  earlier.erase(own, earlier.end());
  for (const auto& other : report.outcomes) {
    if (!other.chosen || is_system_prefix(prefix_of(other.chosen->include_dir))) continue;
    add_once(earlier, other.chosen->include_dir);
    if (other.package != &package) append(earlier, other.chosen->more_include_dirs);
  }
  if (prefix_of(install.include_dir) == "/usr") {
    append(earlier, inputs.paths(inputs.environment("CPLUS_INCLUDE_PATH")));
    earlier.emplace_back("/usr/local/include");
  }
  const std::string chosen = join_path(install.include_dir, package.header);
  for (const auto& directory : earlier) {
    const std::string header = join_path(directory, package.header);
    if (directory == install.include_dir || !host.is_file(header) || host.same_file(header, chosen))
      continue;
    return install.warnings.push_back(header + " is not part of the chosen " + package.name +
                                      " and would shadow " + chosen +
                                      " if its directory came first; remove it, or use that copy");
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
