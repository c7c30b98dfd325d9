#include "build/bundle.h"

#include "core/base/path.h"
#include "core/render/cmake.h"
#include "core/search/place.h"
#include "report/shell.h"

namespace clusterdetect {
namespace {

// One pass, so that a value that looks like a placeholder stays text.
std::string fill(const std::string& text, Variables values) {
  values["MARKER"] = kBundleMarker;
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto end = text[at] == '@' ? text.find('@', at + 1) : std::string::npos;
    const auto value =
        end == std::string::npos ? values.end() : values.find(text.substr(at + 1, end - at - 1));
    if (value == values.end()) {
      result += text[at];
    } else {
      result += value->second;
      at = end;
    }
  }
  return std::string(trim(result)) + "\n";
}

std::string find_module_path(const Package& package) {
  return "cmake/Find" + package.name + ".cmake";
}
std::string stub_path(const Package& package) {
  return "lib/lib" + package.libraries[0] + ".so";
}
std::string pc_path(const Package& package) {
  return "lib/pkgconfig/" + pc_name_of(package) + ".pc";
}

Strings include_dirs_of(const Install& install) {
  Strings directories;
  add_once(directories, install.include_last ? "" : install.include_dir);
  append(directories, install.more_include_dirs);
  return directories;
}

Strings libraries_of(const Install& install) {
  Strings libraries = {install.library};
  append(libraries, install.link_libraries);
  return libraries;
}

Variables pc_values(const Report& report, const Package& package, const Install& install) {
  Strings compile;
  for (const auto& directory : include_dirs_of(install))
    compile.push_back("-I" + pc_word(directory));
  if (install.include_last) compile.push_back("-idirafter" + pc_word(install.include_dir));
  for (const auto* list : {&package.definitions, &install.definitions}) {
    for (const auto& definition : *list) compile.push_back("-D" + definition);
  }
  Strings link;
  for (const auto& option : install.link_options) link.push_back(pc_word(option));
  for (const auto& library : libraries_of(install)) {
    // Full paths, since -L and -l could pair a name with another install's directory.
    // pkgconf keeps a blank only inside an option.
    if (contains(library, " ")) {
      append(link, {"-L" + pc_word(parent_of(library)), "-l:" + pc_word(name_of(library))});
    } else {
      link.push_back(contains(library, "/") ? pc_word(library) : "-l" + library);
    }
    if (has(report.runtime_dirs, parent_of(library)))
      add_once(link, "-Wl,-rpath," + pc_word(parent_of(library)));
  }
  return {{"NAME", package.name},
          {"VERSION", install.version.empty() ? "0" : install.version},
          {"PREFIX", pc_word(install.prefix)},
          {"INCLUDE_DIR", pc_word(install.include_dir)},
          {"LIBRARY_DIR", pc_word(parent_of(install.library))},
          {"CFLAGS", join(compile, " ")},
          {"LIBS", join(link, " ")}};
}

Variables find_module_values(const Outcome& outcome) {
  const Install& install = *outcome.chosen;
  return {{"NAME", outcome.package->name},
          {"VERSION", cmake_quote(install.version)},
          {"INCLUDE_DIRS", cmake_quote(join(include_dirs_of(install), ";"))},
          {"LIBRARY", cmake_quote(install.library)},
          {"LIBRARIES", cmake_quote(join(libraries_of(install), ";"))},
          {"FEATURES", cmake_quote(join(install.features, ";"))},
          {"TARGETS", cmake_targets(outcome)}};
}

// A linker script has no way to write a quotation mark.
std::string stub_inputs(const Install& install) {
  Strings inputs;
  for (const auto& library : libraries_of(install)) {
    if (contains(library, "\"")) return {};
    inputs.push_back(contains(library, "/") ? '"' + library + '"' : "-l" + library);
  }
  return join(inputs, " ");
}

// What a build that is not CMake's needs in its environment.
struct BuildEnvironment {
  Variables values;
  std::map<std::string, Strings> search_paths;  // to go in front of what is there
};

BuildEnvironment build_environment(const Report& report, const std::string& bundle_directory) {
  BuildEnvironment environment;
  for (const auto& outcome : report.outcomes) {
    if (!outcome.chosen) continue;
    const Install& install = *outcome.chosen;
    for (const auto& directory : include_dirs_of(install)) {
      if (!is_system_prefix(prefix_of(directory)))
        add_once(environment.search_paths["CPATH"], directory);
    }
    for (const auto& name : install.prefix.empty() ? Strings{} : outcome.package->home_variables)
      environment.values[name] = home_of(*outcome.package, install);
    for (const auto& [role, name] :
         {std::pair{Role::kCWrapper, "MPICC"}, {Role::kCxxWrapper, "MPICXX"}}) {
      if (install.programs.count(role) > 0) environment.values[name] = install.programs.at(role);
    }
  }
  environment.search_paths["PKG_CONFIG_PATH"] = {bundle_directory + "/lib/pkgconfig"};
  environment.search_paths["LIBRARY_PATH"] = {bundle_directory + "/lib"};
  if (!report.runtime_dirs.empty()) environment.search_paths["LD_RUN_PATH"] = report.runtime_dirs;
  return environment;
}

}  // namespace

std::string pc_word(const std::string& text) {
  return with_backslashes(text, " \t\\\"'#{");
}

std::string pc_name_of(const Package& package) {
  const Strings& names = package.search_hints.pkg_config_names;
  return names.size() == 1 ? names[0] : package.key();
}

std::string pc_file(const Report& report, const Package& package, const Install& install,
                    const ReadTemplate& read_template) {
  return fill(read_template("emit/package.pc.in"), pc_values(report, package, install));
}

std::string home_of(const Package& package, const Install& install) {
  return name_of(install.include_dir) == "include" && package.is_library()
             ? parent_of(install.include_dir)
             : install.prefix;
}

Strings all_bundle_paths() {
  Strings paths = {"cache.cmake", "env.sh"};
  for (const auto& package : all_packages())
    append(paths, {find_module_path(package), pc_path(package), stub_path(package)});
  return paths;
}

Variables bundle_files(const Report& report, const ReadTemplate& read_template) {
  std::string entries;
  for (const auto& entry : report.entries) {
    entries += "if(NOT DEFINED " + entry.name + " OR " + entry.name +
               " MATCHES \"^$|NOTFOUND$\")\n  " + cmake_cache_line(entry, true) + "\nendif()\n";
  }
  Variables files = {
      {"cache.cmake", fill(read_template("emit/cache.cmake.in"), {{"ENTRIES", entries}})}};
  for (const auto& outcome : report.outcomes) {
    if (!outcome.chosen || outcome.chosen->is_in_compiler) continue;
    const Package& package = *outcome.package;
    if (!package.is_library()) continue;
    // CMake's own FindMPI follows the cache entries.
    if (!package.has_stock_module) {
      files[find_module_path(package)] =
          fill(read_template("emit/Find.cmake.in"), find_module_values(outcome));
    }
    files[pc_path(package)] = pc_file(report, package, *outcome.chosen, read_template);
    if (const std::string inputs = stub_inputs(*outcome.chosen); !inputs.empty()) {
      files[stub_path(package)] = fill(read_template("emit/library.so.in"), {{"INPUTS", inputs}});
    }
  }
  return files;
}

std::string bundle_env_script(const Report& report, const std::string& directory,
                              const ReadTemplate& read_template) {
  std::string exports = shell_exports(report);
  const BuildEnvironment environment = build_environment(report, directory);
  for (const auto& [name, value] : environment.values)
    exports += "export " + name + "=" + shell_quote(value) + "\n";
  for (const auto& [name, entries] : environment.search_paths) {
    exports += "export " + name + "=" + shell_quote(join(entries, ":")) + "\"${" + name + ":+:$" +
               name + "}\"\n";
  }
  return fill(read_template("emit/env.sh.in"), {{"EXPORTS", exports}});
}

}  // namespace clusterdetect
