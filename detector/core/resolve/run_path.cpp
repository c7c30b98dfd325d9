#include "core/resolve/run_path.h"

#include <algorithm>

#include "core/base/path.h"

namespace clusterdetect {

std::string driver_word(const std::string& text) {
  return with_backslashes(text, " \t\\%|\"'#");
}

bool runs_elsewhere(Finder& finder, const Install& install) {
  return finder.toolchain().is_cross || is_within(install.binary, finder.toolchain().sysroot);
}

std::optional<DriverFile> driver_file_for(const Inputs& inputs) {
  const std::string tree = inputs.variable("CMAKE_BINARY_DIR");
  const std::string compiler = language_variable(inputs, "COMPILER_ID");
  if (tree.empty()) return {};
  const std::string stem = tree + "/CMakeFiles/ClusterDetect/run-path";
  if (compiler == "GNU") {
    return DriverFile{
        stem + ".specs", "-specs=" + stem + ".specs",
        "%rename link link_after_clusterdetect\n\n*link:\n", "%(link_after_clusterdetect)\n\n",
        [](const std::string& directory) { return "-rpath " + driver_word(directory) + " "; }};
  }
  if (compiler != "Clang" && compiler != "IntelLLVM") return {};
  return DriverFile{
      stem + ".cfg", "SHELL:--config " + driver_word(stem + ".cfg"), "", "",
      [](const std::string& directory) { return "-Wl,-rpath," + driver_word(directory) + "\n"; }};
}

void put_run_path_first(Finder& finder, const Strings& libraries, Install& install) {
  const Strings& given = finder.toolchain().link_flags.run_path;
  for (const auto& library : given.empty() ? Strings{} : libraries) {
    const std::string& soname = finder.loader().binary(library).soname;
    const std::string rival = soname.empty() ? "" : finder.loader().first_in(given, soname);
    if (rival.empty() || finder.host().same_file(rival, library)) continue;
    const std::string directory = parent_of(library);
    const bool is_in_build = !finder.inputs().variable("CMAKE_BINARY_DIR").empty();
    const auto driver_file = driver_file_for(finder.inputs());
    const std::string cause = "the link flags have a run path to " + rival;
    // The system's directory in front would replace much more than this library.
    if (is_system_prefix(prefix_of(parent_of(finder.host().real_path(library))))) {
      add_once(install.warnings, cause + ", which will load in place of " + library +
                                     "; use that copy, or take its directory out of LDFLAGS");
    } else if (driver_file) {
      add_once(install.first_run_path, directory);
      add_once(install.link_options, driver_file->option);
      add_once(install.notes, cause + ", so " + directory + " is put before it");
    } else {
      add_once(is_in_build ? install.warnings : install.notes,
               cause + "; to load " + library + ", begin LDFLAGS with -Wl,-rpath," + directory);
    }
  }
}

Strings own_runtime_of(const Install& copy) {
  Strings runtime;
  for (const auto& library : copy.link_libraries) {
    if (has({"libstdc++.so.6", "libgcc_s.so.1"}, name_of(library))) runtime.push_back(library);
  }
  return runtime;
}

}  // namespace clusterdetect
