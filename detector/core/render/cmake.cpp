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

ImportedTarget imported_target(const std::string& name, const std::string& library,
                               const Usage& usage) {
  return {name,
          {{"IMPORTED_LOCATION", library},
           {"INTERFACE_INCLUDE_DIRECTORIES", join(usage.include_dirs, ";")},
           {"INTERFACE_COMPILE_DEFINITIONS", join(usage.definitions, ";")},
           {"INTERFACE_COMPILE_OPTIONS", join(usage.compile_options, ";")},
           {"INTERFACE_LINK_LIBRARIES", join(usage.link_libraries, ";")},
           {"INTERFACE_LINK_OPTIONS", join(usage.link_options, ";")}}};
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
         (entry.type == EntryType::kBool ? entry.value : cmake_quote(entry.value)) + " CACHE " +
         word_for(entry.type) + " \"From ClusterDetect\"" + (force ? " FORCE)" : ")");
}

std::string cmake_cache_script(const Report& report, bool force) {
  std::string script;
  for (const auto& entry : report.entries) script += cmake_cache_line(entry, force) + "\n";
  return script;
}

std::vector<ImportedTarget> imported_targets(const Outcome& outcome) {
  if (!outcome.chosen) return {};
  const Package& package = *outcome.package;
  const Install& install = *outcome.chosen;
  Usage usage = {{}, package.definitions, {}, install.link_libraries, install.link_options};
  append(usage.definitions, install.definitions);
  if (install.include_last) {
    usage.compile_options = {"-idirafter" + install.include_dir};
  } else {
    add_once(usage.include_dirs, install.include_dir);
  }
  if (!install.header_view.empty()) usage.compile_options.push_back("-I" + install.header_view);
  append(usage.include_dirs, install.more_include_dirs);
  std::vector<ImportedTarget> targets;
  for (const auto& name : package.targets)
    targets.push_back(imported_target(name, install.library, usage));
  for (const auto& component : install.components) {
    Usage of_component = {component.include_dirs, {}, {}, {package.targets[0]}, {}};
    append(of_component.link_libraries, component.link_libraries);
    targets.push_back(
        imported_target(package.name + "::" + component.name, component.library, of_component));
    for (const auto& described : package.components) {
      if (described.name == component.name && !described.target.empty())
        targets.push_back(imported_target(described.target, component.library, of_component));
    }
  }
  return targets;
}

std::string cmake_targets(const Outcome& outcome) {
  std::string code;
  for (const auto& [name, properties] : imported_targets(outcome)) {
    code += "if(NOT TARGET " + name + ")\n  add_library(" + name +
            (properties.at("IMPORTED_LOCATION").empty() ? " INTERFACE" : " UNKNOWN") +
            " IMPORTED)\n";
    for (const auto& [property, value] : properties) {
      if (!value.empty())
        code += "  set_property(TARGET " + name + " PROPERTY " + property + " " +
                cmake_quote(value) + ")\n";
    }
    code += "endif()\n";
  }
  return code;
}

}  // namespace clusterdetect
