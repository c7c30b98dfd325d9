#include "build/lookups/project.h"

#include <algorithm>

#include "core/base/path.h"

namespace clusterdetect {
namespace {

// A project copies our answers into variables such as NCCL_LIBRARIES. Those are no pins.
Variables without_own_answers(Variables request, const Lookups& lookups,
                              const std::string& views_dir) {
  for (const auto& package : all_packages()) {
    for (const auto& entry : package.entries) {
      const Strings items = split(request[entry.name], ";");
      const auto gave_it = [&items](const Lookup& lookup) {
        return lookup.claim != Claim::kPreset && has(items, lookup.value);
      };
      if (contains(request[entry.name], views_dir) ||
          std::any_of(lookups.begin(), lookups.end(), gave_it))
        request.erase(entry.name);
    }
  }
  return request;
}

}  // namespace

Project::Project(Host& host, const Variables& request, Variables details)
    : work_dir_(request.at("CMAKE_BINARY_DIR") + "/CMakeFiles/ClusterDetect"),
      views_dir_(work_dir_ + "/views"),
      lookups_(load_lookups(work_dir_ + "/lookups")),
      settings_(host, without_own_answers(request, lookups_, views_dir_)),
      details_(std::move(details)),
      profile_(choose_profile(inputs())),
      toolchain_(read_toolchain(inputs())),
      finder_(inputs(), toolchain_, Depth::kFirstUsable),
      reply_(settings_) {}

std::string Project::detail(const std::string& name) const {
  const auto found = details_.find(name);
  return found == details_.end() ? "" : found->second;
}

void Project::save() const {
  save_lookups(work_dir_ + "/lookups", lookups_);
}

Scope Project::scope() const {
  Scope scope;
  scope.usual_packages = scope.named_packages = false;
  scope.switches = profile_.name.empty() ? SwitchUse::kIgnore : SwitchUse::kObey;
  scope.answers_lookups = true;
  return scope;
}

const Outcome& Project::detect_package(const Package& package) {
  const auto [known, is_new] = outcomes_.try_emplace(package.name);
  if (!is_new) return known->second;
  Scope only_this = scope();
  only_this.packages = {package.name};
  only_this.for_stock_module = true;
  const Report report = detect(inputs(), Depth::kFirstUsable, only_this);
  const Outcome& outcome = known->second = report.outcomes[0];
  reply_.remember(report);
  reply_.warn(report.warnings);
  reply_.fail(report.unmet);
  // Our verdict could be wrong about anything less, and the user has chosen.
  if (outcome.refusal.reason == Reason::kNotFound || is_surely_broken(outcome.refusal)) {
    reply_.fail(report.bad_inputs);
  } else {
    reply_.warn(report.bad_inputs);
  }
  return outcome;
}

bool Project::is_projects_own(const std::string& path) const {
  const std::string sources = inputs().variable("CMAKE_SOURCE_DIR");
  for (const auto& environment : finder_.search().environments().in_order) {
    if (is_within(path, environment.prefix) && !is_within(sources, environment.prefix))
      return false;
  }
  return !is_within(path, views_dir_) &&
         (is_within(path, sources) || is_within(path, inputs().variable("CMAKE_BINARY_DIR")));
}

Strings Project::implicit_include_dirs() const {
  const std::string of_cxx = inputs().variable("CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES");
  Strings directories = split(
      of_cxx.empty() ? inputs().variable("CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES") : of_cxx, ";");
  // CMake counts those of CPATH among them, but a later `ninja` may not have that variable.
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    for (const auto& exported : inputs().paths(inputs().environment(name))) {
      if (!is_system_prefix(prefix_of(exported)))
        directories.erase(std::remove(directories.begin(), directories.end(), exported),
                          directories.end());
    }
  }
  return directories.empty() ? Strings{toolchain_.sysroot + "/usr/local/include",
                                       toolchain_.sysroot + "/usr/include"}
                             : directories;
}

Strings Project::implicit_link_dirs() const {
  Strings directories = toolchain_.link_directories;
  append(directories, default_library_directories(toolchain_.architecture, toolchain_.sysroot));
  directories.push_back(toolchain_.sysroot + "/usr/local/lib");
  return directories;
}

bool is_surely_broken(const Refusal& refusal) {
  return is_one_of(refusal.reason,
                   {Reason::kDamaged, Reason::kWrongArchitecture, Reason::kDanglingLink});
}

}  // namespace clusterdetect
