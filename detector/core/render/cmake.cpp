#include "core/render/cmake.h"

namespace clusterdetect {
namespace {

struct Usage {
  Strings include_dirs;
  Strings definitions;
  Strings compile_options;
  Strings link_libraries;
  Strings link_options;
};

std::string imported_target(const std::string& name, const std::string& library,
                            const Usage& usage) {
  std::string properties;
  const auto add = [&properties](const char* property, const Strings& values) {
    if (!values.empty())
      properties += std::string("\n    ") + property + " " + cmake_quote(join(values, ";"));
  };
  if (!library.empty()) add("IMPORTED_LOCATION", {library});
  add("INTERFACE_INCLUDE_DIRECTORIES", usage.include_dirs);
  add("INTERFACE_COMPILE_DEFINITIONS", usage.definitions);
  add("INTERFACE_COMPILE_OPTIONS", usage.compile_options);
  add("INTERFACE_LINK_LIBRARIES", usage.link_libraries);
  add("INTERFACE_LINK_OPTIONS", usage.link_options);
  return "if(NOT TARGET " + name + ")\n  add_library(" + name +
         (library.empty() ? " INTERFACE" : " UNKNOWN") + " IMPORTED)\n" +
         (properties.empty()
              ? ""
              : "  set_target_properties(" + name + " PROPERTIES" + properties + ")\n") +
         "endif()\n";
}

}  // namespace

std::string cmake_quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '\\' || c == '"' || c == '$' || c == '@' || c == '\n' || c == '\r') quoted += '\\';
    quoted += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
  }
  return quoted + '"';
}

std::string cmake_cache_line(const CacheEntry& entry, bool force) {
  return "set(" + entry.name + " " +
         (entry.type == "BOOL" ? entry.value : cmake_quote(entry.value)) + " CACHE " + entry.type +
         " \"From ClusterDetect\"" + (force ? " FORCE)" : ")");
}

std::string cmake_cache_script(const Report& report, bool force) {
  std::string script;
  for (const auto& entry : report.entries) script += cmake_cache_line(entry, force) + "\n";
  return script;
}

std::string cmake_targets(const Outcome& outcome) {
  if (!outcome.chosen) return {};
  const Package& package = *outcome.package;
  const Install& install = *outcome.chosen;
  Usage usage = {{}, package.definitions, {}, install.link_libraries, install.link_options};
  if (install.include_last) {
    usage.compile_options = {"-idirafter" + install.include_dir};
  } else {
    add_once(usage.include_dirs, install.include_dir);
  }
  append(usage.include_dirs, install.more_include_dirs);
  std::string code;
  for (const auto& target : package.targets)
    code += imported_target(target, install.library, usage);
  for (const auto& component : install.components) {
    Usage of_component = {component.include_dirs, {}, {}, {package.targets[0]}, {}};
    append(of_component.link_libraries, component.link_libraries);
    code += imported_target(package.name + "::" + component.name, component.library, of_component);
  }
  return code;
}

}  // namespace clusterdetect
