#include "core/policy/detect.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/policy/cautions.h"
#include "core/policy/switches.h"
#include "core/resolve/pins.h"
#include "core/resolve/soundness.h"

namespace clusterdetect {
namespace {

using Demands = std::map<std::string, Demand>;

std::string with_fix(const std::string& text, const Refusal& refusal) {
  return refusal.fix.empty() ? text : text + "\nfix: " + refusal.fix;
}

// The reason for a choice, for when it replaces an earlier one.
std::string cause_of(const Outcome& outcome) {
  const Install* first = outcome.candidates()[0];
  return "found through " + outcome.chosen->origin +
         (first->usable() ? "" : "; " + first->refusal.detail);
}

class Detection {
 public:
  Detection(const Inputs& inputs, Depth depth, Report& report)
      : inputs_(inputs),
        report_(report),
        profile_(choose_profile(inputs)),
        switches_(inputs, report.toolchain, profile_),
        finder_(inputs, report.toolchain, depth),
        required_(parse_demands(inputs.value("ClusterDetect_REQUIRE"), "ClusterDetect_REQUIRE")),
        wished_(parse_demands(
            inputs.value("ClusterDetect_PACKAGES") + ";" + inputs.variable("ClusterDetect__WANTED"),
            "ClusterDetect_PACKAGES")) {}

  void run() {
    report_.profile = profile_.name;
    report_.conda_prefix = finder_.search().environments().conda;
    report_.virtualenv = finder_.search().environments().virtualenv;
    const auto is_asked_for = [this](const Package& package) {
      return package.by_default || required_.count(package.name) + wished_.count(package.name) > 0;
    };
    // One package's search may start another's, so all requests come first.
    for (const auto& package : all_packages()) {
      if (is_asked_for(package)) fill_request(package);
    }
    for (const auto& package : all_packages()) {
      if (is_asked_for(package)) report_.outcomes.push_back(outcome_for(package));
    }
    if (!report_.toolchain.is_cross && report_.outcome("ibverbs")->refusal.reason != "disabled") {
      report_.verbs_devices = inputs_.host().list("/sys/class/infiniband");
    }
    add_cautions(finder_, report_);
    switches_.conclude(report_);
    for (const auto& outcome : report_.outcomes) conclude(outcome);
    apply_profile();
    if (const auto& conda = report_.conda_prefix;
        !conda.empty() && path_hazard(conda, false).empty() && report_.entries[0].value == "ON") {
      report_.entries.push_back(
          {"ClusterDetect_CONDA_PREFIX", conda, "PATH", "the conda environment in use", nullptr});
    }
  }

 private:
  // The switch that demands a static library; empty if none does.
  [[nodiscard]] std::string static_demand(const Package& package) const {
    for (const auto& name : package.static_switches) {
      if (inputs_.switch_value(name) == true) return inputs_.given(name)->describe();
    }
    return {};
  }

  void fill_request(const Package& package) {
    Request& request = finder_.request(package);
    if (required_.count(package.name) > 0) request.required = required_.at(package.name);
    if (wished_.count(package.name) > 0) request.wished = wished_.at(package.name);
    if (!static_demand(package).empty()) request.required.components.emplace_back("static");
    if (package.name == "Gloo" && switches_.demands_gloo_verbs())
      request.wished.components.emplace_back("ibverbs");
    request.prefers_static = has(request.required.components, "static") ||
                             has(request.wished.components, "static") ||
                             (package.name == "NCCL" && !profile_.shared_nccl_switch.empty() &&
                              inputs_.switch_value(profile_.shared_nccl_switch) != true);
    for (const auto& spelling : profile_.spellings) {
      if (spelling.package == package.name) request.more_entries.push_back(spelling.entry);
    }
  }

  // Unknown outside the project's source tree.
  [[nodiscard]] std::optional<bool> has_bundle() const {
    if (profile_.bundle.package.empty()) return {};
    Host& host = inputs_.host();
    const std::string told = inputs_.variable("CMAKE_SOURCE_DIR");
    const std::string sources = told.empty() ? host.working_directory() : inputs_.path(told);
    if (told.empty() &&
        !host.is_directory(join_path(sources, path_parts(profile_.bundle.marker)[0])))
      return {};
    return host.is_file(join_path(sources, profile_.bundle.marker));
  }

  [[nodiscard]] bool builds_itself(const Package& package) const {
    const Strings& names = profile_.bundle.system_switches;
    const auto is_on = [this](const std::string& name) {
      return inputs_.switch_value(name) == true;
    };
    return has(profile_.builds_itself, package.name) ||
           (package.name == profile_.bundle.package && has_bundle() == true &&
            std::none_of(names.begin(), names.end(), is_on));
  }

  Outcome outcome_for(const Package& package) {
    Outcome outcome;
    outcome.package = &package;
    if (const std::string why = switches_.why_disabled(package); !why.empty()) {
      outcome.refusal = {"disabled", why, ""};
    } else if (builds_itself(package) && required_.count(package.name) == 0) {
      outcome.refusal = {"disabled", "the project builds its own", ""};
    } else {
      outcome = finder_.find(package);
    }
    outcome.entry_names = finder_.entries(package);
    return outcome;
  }

  void conclude_miss(const Outcome& outcome) {
    const Package& package = *outcome.package;
    const Refusal& refusal = outcome.refusal;
    const bool fails_demand =
        contains(" too-old too-new missing-feature wrong-linkage ", " " + refusal.reason + " ");
    // A wrapper that we cannot read may still work, so it is left to CMake's FindMPI.
    if (outcome.pinned && refusal.reason != "opaque-wrapper") {
      (fails_demand ? report_.unmet : report_.bad_inputs)
          .push_back(with_fix(refusal.detail + " (" + refusal.reason + ")", refusal));
    } else if (required_.count(package.name) > 0) {
      report_.unmet.push_back(with_fix(
          package.name + " is required, but " + refusal.detail + " (" + refusal.reason + ")",
          refusal));
    } else if (refusal.reason == "wrong-linkage") {
      report_.unmet.push_back(static_demand(package) + " cannot be met: " + refusal.detail +
                              "\nfix: turn it off to use that one");
    }
  }

  void conclude(const Outcome& outcome) {
    append(report_.warnings, outcome.warnings);
    if (!outcome.chosen) return conclude_miss(outcome);
    const Install& install = *outcome.chosen;
    append(report_.warnings, install.warnings);
    const std::string cause = cause_of(outcome);
    Variables others = install.more_entries;
    for (const auto& entry : outcome.entry_names) {
      others.erase(entry.name);
      const std::string value = entry_value(install, entry);
      if (!value.empty())
        report_.entries.push_back({entry.name, value, entry.role == "include" ? "PATH" : "FILEPATH",
                                   cause, outcome.package});
    }
    for (const auto& [name, value] : others)
      report_.entries.push_back({name, value, "STRING", cause, outcome.package});
  }

  void apply_profile() {
    const auto turn_on = [this](const std::string& name, const std::string& cause) {
      const bool on = inputs_.switch_value(name) != false;
      report_.entries.push_back({name, on ? "ON" : "OFF", "BOOL", cause, nullptr});
      return name + (on ? "=ON: " : "=OFF, as you set it, although ") + cause;
    };
    for (const auto& entry : profile_.switches) {
      if (report_.chosen(lower(entry.package)) != nullptr)
        turn_on(entry.name, entry.package + " was found");
    }
    const Profile::Bundle& bundle = profile_.bundle;
    if (has_bundle() == false && report_.chosen(lower(bundle.package)) != nullptr) {
      report_.notes.push_back(turn_on(bundle.system_switches[0], bundle.marker + " is missing"));
    }
    for (const auto& repair : profile_.repairs) {
      const Install* install = report_.chosen(lower(repair.package));
      if (install == nullptr || install->include_last) continue;
      report_.repairs.push_back({repair.target, {install->include_dir}, install->link_libraries});
    }
  }

  const Inputs& inputs_;
  Report& report_;
  Profile profile_;
  Switches switches_;
  Finder finder_;
  Demands required_;
  Demands wished_;
};

// Those that may be a CMake variable or in the environment.
Strings setting_names() {
  Strings names = Switches::input_names();
  append(names, {"ClusterDetect_REQUIRE", "ClusterDetect_PACKAGES", "ClusterDetect_PROFILE"});
  for (const auto& package : all_packages()) {
    const Whereabouts& where = package.whereabouts;
    append(names, {package.name + "_ROOT", upper(package.name) + "_ROOT", package.switch_name});
    for (const auto* list : {&package.static_switches, &package.more_inputs, &where.root_hints,
                             &where.include_hints, &where.library_hints, &where.toolkit_roots}) {
      append(names, *list);
    }
    for (const auto& entry : package.entries) names.push_back(entry.name);
  }
  for (const auto& profile : all_profiles()) {
    for (const auto& spelling : profile.spellings) names.push_back(spelling.entry.name);
    for (const auto& entry : profile.switches) names.push_back(entry.name);
    append(names, profile.verbs_switches);
    append(names, profile.bundle.system_switches);
    names.push_back(profile.shared_nccl_switch);
  }
  return names;
}

Strings each_once(Strings names) {
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  if (names[0].empty()) names.erase(names.begin());
  return names;
}

}  // namespace

const Outcome* Report::outcome(std::string_view key) const {
  for (const auto& candidate : outcomes) {
    if (candidate.package->key() == key) return &candidate;
  }
  return nullptr;
}

const Install* Report::chosen(std::string_view key) const {
  const Outcome* found = outcome(key);
  return found != nullptr && found->chosen ? &*found->chosen : nullptr;
}

Report detect(const Inputs& inputs, Depth depth) {
  Report report;
  report.toolchain = read_toolchain(inputs);
  Detection(inputs, depth, report).run();
  return report;
}

Strings input_names() {
  Strings names = setting_names();
  append(names, toolchain_input_names());
  append(names, Search::input_names());
  append(names, {"CMAKE_PROJECT_NAME", "ClusterDetect__WANTED"});
  for (const auto& package : all_packages())
    names.push_back("CMAKE_DISABLE_FIND_PACKAGE_" + package.name);
  return each_once(std::move(names));
}

Strings environment_names() {
  Strings names = setting_names();
  append(names, Search::environment_names());
  return each_once(std::move(names));
}

}  // namespace clusterdetect
