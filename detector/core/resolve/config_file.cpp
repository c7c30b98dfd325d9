#include "core/resolve/config_file.h"

#include "core/base/path.h"

namespace clusterdetect {
namespace {

// A Config file that was copied from another prefix still names the old one, and stops the
// configure if it misses a library there.
bool describes_install(Host& host, const std::string& line, const Install& install) {
  const Strings quoted = split(line, "\"");
  if (quoted.size() < 2 ||
      (!contains(quoted[0], "IMPORTED_LOCATION") && !contains(lower(quoted[0]), "prefix")))
    return true;
  const std::string path = replace_all(quoted[1], "${_IMPORT_PREFIX}", install.prefix);
  // ${NVSHMEM_LIB_DIR}/libnvshmem_device.a
  if (starts_with(path, "${") && ends_with(parent_of(path), "}") &&
      starts_with(name_of(path), "lib") && contains(name_of(path), ".") &&
      !contains(name_of(path), "$"))
    return host.is_file(join_path(parent_of(install.library), name_of(path)));
  if (!starts_with(path, "/") || path == "/" || contains(path, "$")) return true;
  return host.stat(path).kind != FileKind::kAbsent &&
         is_within(host.real_path(path), host.real_path(install.prefix));
}

ConfigFile read_config_dir(Host& host, const std::string& directory, const Install& install) {
  ConfigFile config = {directory, false};
  for (const auto& file : host.list(directory, "*.cmake")) {
    for (const auto& line : split(host.read_text(join_path(directory, file)).value_or(""), "\n")) {
      if (line[0] == '#') continue;
      if (!describes_install(host, line, install)) return {};
      if (starts_with(line, "add_library(") && !contains(line, "::"))
        config.defines_plain_targets = true;
    }
  }
  return config;
}

}  // namespace

ConfigFile find_config_file(Host& host, const Package& package, const Install& install) {
  if (!package.is_library()) return {install.config_dir, false};
  for (const auto& parent : {parent_of(install.library), join_path(install.prefix, "lib"),
                             join_path(install.prefix, "share")}) {
    for (const auto& name : {package.name, package.key()}) {
      const std::string directory = parent + "/cmake/" + name;
      if (host.is_directory(directory) &&
          (host.is_file(join_path(directory, package.name + "Config.cmake")) ||
           host.is_file(join_path(directory, package.key() + "-config.cmake")))) {
        return read_config_dir(host, directory, install);
      }
    }
  }
  return {};
}

bool is_searched_by_cmake(const Inputs& inputs, const Install& install) {
  return is_system_prefix(install.prefix) || starts_with(install.origin, "CMAKE_") ||
         ends_with(install.origin, "_ROOT") || ends_with(install.origin, "_DIR") ||
         has(inputs.paths(inputs.environment("PATH"), ":"), join_path(install.prefix, "bin"));
}

}  // namespace clusterdetect
