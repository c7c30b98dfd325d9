#include "build/lookups/targets.h"

#include <array>

namespace clusterdetect {
namespace {

// In the order of Property.
constexpr std::array kPropertyNames = {"LINK_LIBRARIES",
                                       "INTERFACE_LINK_LIBRARIES",
                                       "INCLUDE_DIRECTORIES",
                                       "INTERFACE_INCLUDE_DIRECTORIES",
                                       "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES",
                                       "LINK_DIRECTORIES",
                                       "INTERFACE_LINK_DIRECTORIES",
                                       "LINK_OPTIONS",
                                       "COMPILE_OPTIONS",
                                       "BUILD_RPATH",
                                       "INSTALL_RPATH",
                                       "LOCATION"};

TargetKind kind_named(const std::string& type) {
  static const std::map<std::string, TargetKind> kinds = {
      {"EXECUTABLE", TargetKind::kExecutable},
      {"SHARED_LIBRARY", TargetKind::kSharedLibrary},
      {"MODULE_LIBRARY", TargetKind::kModule},
      {"STATIC_LIBRARY", TargetKind::kArchive},
      {"OBJECT_LIBRARY", TargetKind::kArchive},
      {"INTERFACE_LIBRARY", TargetKind::kInterface},
      {"EXTERNAL_PROJECT", TargetKind::kExternalProject}};
  const auto found = kinds.find(type);
  return found == kinds.end() ? TargetKind::kOther : found->second;
}

// Unlike split(), this keeps blanks and empty elements, so that joining gives the list back.
Strings list_elements(const std::string& list) {
  Strings elements;
  for (std::size_t start = 0; !list.empty() && start <= list.size();) {
    const std::size_t end = std::min(list.find(';', start), list.size());
    elements.push_back(list.substr(start, end - start));
    start = end + 1;
  }
  return elements;
}

std::vector<Target> read_targets(Project& project) {
  std::vector<Target> targets;
  for (const auto& name : split(project.detail("targets"), ";")) {
    Target target;
    target.name = name;
    const std::string type = project.detail(name + " TYPE");
    target.kind = kind_named(type);
    target.is_known = !type.empty();
    target.is_imported = type.empty() || project.detail(name + " IMPORTED") == "TRUE";
    target.is_in_reach = !project.detail(name + " IS_IN_REACH").empty();
    target.skips_run_path = !project.detail(name + " SKIPS_RPATH").empty();
    target.output_name = project.detail(name + " OUTPUT_NAME");
    target.binary_directory = project.detail(name + " BINARY_DIR");
    target.directory = project.detail(name + " SOURCE_DIR");
    for (std::size_t i = 0; i < kPropertyNames.size(); ++i) {
      target.properties[static_cast<Property>(i)] =
          list_elements(project.detail(name + " " + kPropertyNames[i]));
    }
    targets.push_back(std::move(target));
  }
  return targets;
}

}  // namespace

const Strings& Target::get(Property property) const {
  return properties.at(property);
}

Targets::Targets(Project& project) : project_(project), all_(read_targets(project)) {
  for (const auto& target : all_) by_name_[target.name] = &target;
  for (const auto& alias : split(project.detail("aliases"), ";")) {
    if (const Target* real = named(project.detail(alias + " ALIASED_TARGET")))
      by_name_[alias] = real;
  }
  const auto linked_by = [this](const Target& target, Property property) {
    std::vector<const Target*> linked;
    for (const auto& element : target.get(property)) {
      for (const auto& value : values_of(element)) {
        if (const Target* other = named(value.text)) linked.push_back(other);
      }
    }
    return linked;
  };
  std::map<const Target*, std::vector<const Target*>> passed_on;
  for (const auto& target : all_)
    passed_on[&target] = linked_by(target, Property::kInterfaceLinkLibraries);
  for (auto& target : all_) {
    std::set<const Target*> seen = {&target};
    target.closure = {&target};
    for (std::size_t i = 0; i < target.closure.size(); ++i) {
      for (const Target* next : i == 0 && target.is_compiled()
                                    ? linked_by(target, Property::kLinkLibraries)
                                    : passed_on[target.closure[i]]) {
        if (seen.insert(next).second) target.closure.push_back(next);
      }
    }
    for (const Target* reached : target.closure) users_[reached].push_back(&target);
  }
}

const Target* Targets::named(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

void Targets::set(const Target& target, Property property, const Strings& elements) {
  Strings& present = all_[static_cast<std::size_t>(&target - all_.data())].properties[property];
  if (present == elements) return;
  present = elements;
  project_.reply().call(
      "set_target_property",
      {target.name, kPropertyNames[static_cast<std::size_t>(property)], join(elements, ";")});
}

}  // namespace clusterdetect
