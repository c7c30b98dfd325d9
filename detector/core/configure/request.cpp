#include "core/configure/request.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "core/policy/detect.h"
#include "core/policy/switches.h"

namespace clusterdetect {
namespace {

constexpr char kEndOfRecord = '\036';

Occasion occasion_of(const Variables& request) {
  const auto told = request.find("ClusterDetect__OCCASION");
  if (told == request.end()) return Occasion::kConfigure;
  return told->second == "later" ? Occasion::kLaterQuestion : Occasion::kRegeneration;
}

// CMake has cached these by the end of project(), so they are the same in every history.
bool is_cached_by_project_command(const std::string& name) {
  const Strings starts = {"CMAKE_C_",       "CMAKE_CXX_",     "CMAKE_EXE_",     "CMAKE_SKIP_",
                          "CMAKE_INSTALL_", "CMAKE_PROJECT_", "ClusterDetect__"};
  return std::any_of(starts.begin(), starts.end(),
                     [&name](const std::string& start) { return starts_with(name, start); });
}

}  // namespace

Variables parse_records(std::string_view text) {
  Variables records;
  while (!text.empty()) {
    const auto record = text.substr(0, text.find(kEndOfRecord));
    const auto equals = record.find('=');
    if (equals != std::string_view::npos && equals + 1 < record.size()) {
      records[std::string(record.substr(0, equals))] = record.substr(equals + 1);
    }
    text.remove_prefix(std::min(record.size() + 1, text.size()));
  }
  return records;
}

Variables read_records(const std::string& file) {
  constexpr std::size_t kLargest = std::size_t{256} << 20U;
  File records(file);
  const std::string text = records.read_to_end(kLargest);
  if (records.error() != 0) throw std::runtime_error(file + ": " + std::strerror(records.error()));
  if (text.size() == kLargest) throw std::runtime_error(file + " is larger than 256 MB");
  return parse_records(text);
}

void use_catalog_of(Host& host, const Variables& request) {
  const auto directories = request.find("ClusterDetect__CATALOG");
  if (directories != request.end())
    use_catalog(read_catalog_files(host, split(directories->second, ";")));
}

std::string configure_manifest() {
  std::string request;
  Strings watched;
  for (const auto& name : input_names()) {
    request += name + "=@" + name + "@" + kEndOfRecord;
    if (!is_cached_by_project_command(name)) watched.push_back(name);
  }
  std::string code;
  const auto tell = [&code](const std::string& field, const std::string& value) {
    code += "set_property(GLOBAL PROPERTY ClusterDetect__" + field + " [[" + value + "]])\n";
  };
  Strings entries;
  Strings names;
  for (const auto& package : all_packages()) {
    if (!package.is_toolkit()) names.push_back(package.name);
    for (const auto& entry : package.entries) entries.push_back(entry.name);
    if (!package.derived_entries.empty()) tell("DERIVED_ENTRIES", package.derived_entries);
  }
  tell("TEMPLATE", request);
  tell("SWITCHES", join(Switches::input_names(), ";"));
  tell("INPUTS", join(watched, ";"));
  tell("ENTRIES", join(entries, ";"));
  tell("PACKAGES", join(names, ";"));
  return code;
}

Settings::Settings(Host& host, Variables request)
    : variables(std::move(request)),
      memory(host, variables, occasion_of(variables)),
      inputs(host, variables, memory.environment()) {}

}  // namespace clusterdetect
