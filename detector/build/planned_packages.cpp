#include "build/planned_packages.h"

#include "build/bundle.h"
#include "build/lookups/names.h"
#include "core/base/path.h"
#include "core/binary/loader.h"
#include "core/search/pkg_config.h"
#include "report/installation.h"

namespace clusterdetect {
namespace {

Strings system_dirs_of(Host& host, const Toolchain& toolchain) {
  Strings named = default_library_directories(toolchain.architecture, toolchain.sysroot);
  for (const auto& directory : {std::string("/usr/local/lib"), std::string("/usr/local/include"),
                                std::string("/usr/include"), "/usr/include/" + toolchain.multiarch})
    named.push_back(toolchain.sysroot + directory);
  Strings real;
  for (const auto& directory : named) {
    if (host.is_directory(directory)) add_once(real, host.real_path(directory));
  }
  return real;
}

// Every name that a link may ask for, as far as the install has such a file.
Variables files_of(Host& host, const Package& package, const Install& install) {
  const std::string directory = parent_of(install.library);
  Variables files;
  for (const auto& name : library_names_of(package)) {
    const std::string stem = "lib" + name;
    for (const auto& file : host.list(directory, "lib*")) {
      if ((file != stem + ".a" && !starts_with(file, stem + ".so")) ||
          !host.is_file(join_path(directory, file)))
        continue;
      files[file] = join_path(directory, file);
      // A wheel has only the name that the loader uses.
      if (contains(file, ".so.")) files.emplace(stem + ".so", join_path(directory, file));
    }
  }
  for (const auto& component : install.components) {
    const std::string name = name_of(component.library);
    if (contains(name, ".so"))
      files.emplace(name.substr(0, name.find(".so")) + ".so", component.library);
  }
  const std::string main = "lib" + package.libraries[0];
  if (install.is_static) files.erase(main + ".so");
  files[main + (install.is_static ? ".a" : ".so")] = install.library;
  return files;
}

// LD_LIBRARY_PATH beats a RUNPATH, but not the older RPATH.
bool loses_to_library_path(Loader& loader, Host& host, const Install& install) {
  const std::string& soname = loader.binary(install.binary).soname;
  const Loaded loaded = soname.empty() ? Loaded{} : loader.find(soname);
  return loaded.route == Route::kLibraryPath && !host.same_file(loaded.path, install.binary);
}

}  // namespace

Plan plan_packages(Host& host, const Report& report, const std::string& views) {
  const Toolchain& toolchain = report.toolchain;
  Loader loader(host, current_loader_settings(host, toolchain.architecture));
  Plan plan;
  plan.project = host.working_directory();
  plan.views = views;
  plan.sysroot = toolchain.sysroot;
  plan.system_dirs = system_dirs_of(host, toolchain);
  for (const auto& [architecture, emulation] : kEmulations) {
    if (architecture == toolchain.architecture) plan.emulation = emulation;
  }
  for (const auto& outcome : report.outcomes) {
    const Package& package = *outcome.package;
    if (outcome.refusal.reason == Reason::kDisabled ||
        (outcome.chosen && (outcome.chosen->is_in_compiler || outcome.chosen->include_last)))
      continue;
    PlannedPackage& planned = plan.packages.emplace_back();
    planned.name = package.name;
    planned.header = package.header;
    planned.link_names = library_names_of(package);
    add_once(planned.follows, package.part_of);
    if (!outcome.chosen) continue;
    const Install& install = *outcome.chosen;
    planned.include_dir = install.include_dir;
    if (package.is_toolkit()) {
      planned.toolkit_dirs = {install.prefix, parent_of(install.include_dir)};
    } else if (!has(plan.system_dirs, host.real_path(install.include_dir))) {
      planned.view = views + "/" + package.name + "-" +
                     short_hash(install.include_dir + " " + install.version);
    }
    planned.later_include_dirs = install.more_include_dirs;
    planned.library_dirs = {host.real_path(parent_of(install.library))};
    add_once(planned.library_dirs, parent_of(host.real_path(install.library)));
    planned.files = files_of(host, package, install);
    // conda has links to only some of a toolkit's libraries beside the environment's others.
    for (const auto& archive : package.is_toolkit()
                                   ? host.glob(parent_of(install.include_dir) + "/lib/lib*.a")
                                   : Strings{})
      planned.files.emplace(name_of(archive), archive);
    for (const auto& library : install.link_libraries)
      planned.needs.push_back(contains(library, "/") ? library : "-l" + library);
    append(planned.needs, install.link_options);
    planned.run_path = install.runtime_dirs;
    // A toolkit that the loader finds by itself needs no run path.
    if (package.is_toolkit() &&
        host.same_file(loader.find_in_system(loader.binary(install.binary).soname).path,
                       install.binary))
      planned.run_path.clear();
    if (!planned.run_path.empty() && loses_to_library_path(loader, host, install))
      planned.needs.emplace_back("-Wl,--disable-new-dtags");
  }
  return plan;
}

Variables pc_files_for(Host& host, const Report& report, const Outcome& outcome,
                       const PlannedPackage& planned) {
  const Package& package = *outcome.package;
  const std::string own_files = parent_of(outcome.chosen->library) + "/pkgconfig";
  Variables files;
  for (const auto& module : module_names_of(package)) {
    const PkgConfig own = read_pkg_config(host, own_files, module);
    const bool is_main = module == pc_name_of(package);
    if (own.libraries.empty() && !is_main) continue;
    Install install = *outcome.chosen;
    install.include_dir = planned.view;
    if (!own.version.empty()) install.version = own.version;
    // A sibling's module names that library before the main one.
    const auto sibling =
        planned.files.find(own.libraries.empty() ? "" : "lib" + own.libraries[0] + ".so");
    if (!is_main && sibling != planned.files.end() && sibling->second != install.library) {
      install.link_libraries.insert(install.link_libraries.begin(), install.library);
      install.library = sibling->second;
    }
    files[module + ".pc"] = pc_file(report, package, install, read_template);
  }
  return files;
}

}  // namespace clusterdetect
