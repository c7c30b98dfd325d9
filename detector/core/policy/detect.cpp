#include "core/policy/detect.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/policy/cautions.h"
#include "core/policy/switches.h"
#include "core/resolve/pins.h"
#include "core/resolve/soundness.h"

namespace clusterdetect {
namespace {

using Requirements = std::map<std::string, Requirement>;

// The reason for a choice, for when it replaces an earlier one.
std::string cause_of(const Outcome& outcome) {
  const auto met = outcome.candidates();
  return "found through " + outcome.chosen->origin +
         (met.empty() || met[0]->usable() ? "" : "; " + met[0]->refusal.detail);
}

class Detection {
 public:
  Detection(const Inputs& inputs, Depth depth, const Scope& scope, Report& report)
      : inputs_(inputs),
        scope_(scope),
        report_(report),
        profile_(choose_profile(inputs)),
        switches_(inputs, report.toolchain, profile_, scope.switches),
        finder_(inputs, report.toolchain, depth),
        required_(
            parse_requirements(inputs.value("ClusterDetect_REQUIRE"), "ClusterDetect_REQUIRE")),
        preferred_(parse_requirements(
            inputs.value("ClusterDetect_PACKAGES") + ";" + inputs.variable("ClusterDetect__WANTED"),
            "ClusterDetect_PACKAGES")) {}

  void run() {
    report_.profile = profile_.name;
    report_.conda_prefix = finder_.search().environments().conda;
    report_.virtualenv = finder_.search().environments().virtualenv;
    const auto is_asked_for = [this](const Package& package) {
      return (package.by_default && scope_.usual_packages) || has(scope_.packages, package.name) ||
             (scope_.named_packages &&
              required_.count(package.name) + preferred_.count(package.name) > 0);
    };
    // One package's search may start another's, so all requests come first.
    for (const auto& package : all_packages()) {
      finder_.options(package).is_asked_for =
          required_.count(package.name) + preferred_.count(package.name) > 0 ||
          (package.by_default && scope_.usual_packages) || scope_.packages == Strings{package.name};
      if (is_asked_for(package)) fill_options(package);
    }
    for (const auto& package : all_packages()) {
      if (is_asked_for(package)) report_.outcomes.push_back(outcome_for(package));
    }
    if (const Outcome* verbs = report_.outcome("ibverbs");
        verbs != nullptr && !report_.toolchain.is_cross &&
        verbs->refusal.reason != Reason::kDisabled) {
      report_.verbs_devices = inputs_.host().list("/sys/class/infiniband");
    }
    if (!scope_.answers_lookups) warn_of_rivals(finder_, report_);
    add_cautions(finder_, report_);
    switches_.conclude(report_);
    for (const auto& outcome : report_.outcomes) conclude(outcome);
    if (scope_.switches == SwitchUse::kDecide) replace_missing_bundle();
    if (const auto& conda = report_.conda_prefix;
        !conda.empty() && path_hazard(conda, false).empty() && scope_.usual_packages &&
        switches_.why_all_off().empty() && report_.toolchain.is_linux) {
      report_.entries.push_back({"ClusterDetect_CONDA_PREFIX", conda, EntryType::kPath,
                                 "the conda environment in use", nullptr});
    }
  }

 private:
  // The switch that demands a static library; empty if none does.
  [[nodiscard]] std::string static_requirement(const Package& package) const {
    if (scope_.switches == SwitchUse::kIgnore) return {};
    for (const auto& name : package.static_switches) {
      if (inputs_.switch_value(name) == true) return inputs_.switch_setting(name)->describe();
    }
    return {};
  }

  void fill_options(const Package& package) {
    FindOptions& options = finder_.options(package);
    if (required_.count(package.name) > 0) options.required = required_.at(package.name);
    if (preferred_.count(package.name) > 0) options.preferred = preferred_.at(package.name);
    if (!static_requirement(package).empty()) options.required.components.emplace_back("static");
    if (!package.verbs_switch.empty() && switches_.demands_verbs_transport())
      options.preferred.components.emplace_back("ibverbs");
    options.prefers_static = has(options.required.components, "static") ||
                             has(options.preferred.components, "static") ||
                             (has(profile_.prefers_static, package.name) &&
                              inputs_.switch_value(profile_.shared_switch) != true);
    options.for_stock_module = scope_.for_stock_module;
    options.doubts_environment = scope_.answers_lookups;
  }

  // The setting by which the user leads CMake's own module without a wrapper; empty if none.
  [[nodiscard]] std::string manual_setting(const Package& package) const {
    const auto is_pinned = [this](const EntryName& entry) {
      return entry.role != Role::kLauncher && !inputs_.variable(entry.name).empty();
    };
    if (std::any_of(package.entries.begin(), package.entries.end(), is_pinned)) return {};
    for (const auto& name : package.manual_settings) {
      const auto given = inputs_.given(name);
      if (given && !given->from_environment && given->owner != Owner::kInherited &&
          parse_switch(given->value) != false)
        return name;
    }
    return {};
  }

  [[nodiscard]] bool builds_itself(const Package& package) const {
    const Strings& names = profile_.bundle.system_switches;
    const auto is_on = [this](const std::string& name) {
      return inputs_.switch_value(name) == true;
    };
    return has(profile_.builds_itself, package.name) ||
           (package.name == profile_.bundle.package && has_bundle(inputs_, profile_) == true &&
            std::none_of(names.begin(), names.end(), is_on));
  }

  Outcome outcome_for(const Package& package) {
    Outcome outcome;
    outcome.package = &package;
    if (const std::string why = switches_.why_disabled(package); !why.empty()) {
      outcome.refusal = {Reason::kDisabled, why, ""};
    } else if (builds_itself(package) && required_.count(package.name) == 0) {
      outcome.refusal = {Reason::kDisabled, "the project builds its own", ""};
    } else if (const std::string name = manual_setting(package); !name.empty()) {
      outcome.refusal = {Reason::kDisabled,
                         name + " is set, so the choice is left to Find" + package.name, ""};
    } else {
      outcome = finder_.find(package);
    }
    return outcome;
  }

  void conclude_miss(const Outcome& outcome) {
    const Package& package = *outcome.package;
    const Refusal& refusal = outcome.refusal;
    const bool fails_requirement = is_one_of(
        refusal.reason,
        {Reason::kTooOld, Reason::kTooNew, Reason::kMissingFeature, Reason::kWrongLinkage});
    // A wrapper that we cannot read may still work, so it is left to CMake's FindMPI.
    if (outcome.pinned_by == Owner::kUser && refusal.reason != Reason::kOpaqueWrapper) {
      (fails_requirement ? report_.unmet : report_.bad_inputs)
          .push_back(refusal.with_fix(refusal.detail + " (" + word_for(refusal.reason) + ")"));
    } else if (required_.count(package.name) > 0) {
      report_.unmet.push_back(refusal.with_fix(package.name + " is required, but " +
                                               refusal.detail + " (" + word_for(refusal.reason) +
                                               ")"));
    } else if (refusal.reason == Reason::kWrongLinkage && scope_.usual_packages &&
               !static_requirement(package).empty()) {
      report_.unmet.push_back(static_requirement(package) + " cannot be met: " + refusal.detail +
                              "\nfix: turn it off to use that one");
    }
  }

  void conclude(const Outcome& outcome) {
    append(report_.warnings, outcome.warnings);
    if (!outcome.chosen) return conclude_miss(outcome);
    append(report_.warnings, outcome.chosen->warnings);
    for (auto& entry : entries_of(outcome)) report_.entries.push_back(std::move(entry));
  }

  void replace_missing_bundle() {
    const Profile::Bundle& bundle = profile_.bundle;
    if (has_bundle(inputs_, profile_) != false || report_.chosen(lower(bundle.package)) == nullptr)
      return;
    const std::string& name = bundle.system_switches[0];
    const std::string cause = bundle.directory + " is missing";
    const bool on =
        inputs_.switch_value(name) != false || inputs_.switch_setting(name)->owner != Owner::kUser;
    report_.entries.push_back({name, on ? "ON" : "OFF", EntryType::kBool, cause, nullptr});
    report_.notes.push_back(name + (on ? "=ON: " : "=OFF, as you set it, although ") + cause);
  }

  const Inputs& inputs_;
  const Scope& scope_;
  Report& report_;
  Profile profile_;
  Switches switches_;
  Finder finder_;
  Requirements required_;
  Requirements preferred_;
};

// Those that may be a CMake variable or in the environment.
Strings setting_names() {
  Strings names = Switches::input_names();
  append(names, {"ClusterDetect_REQUIRE", "ClusterDetect_PACKAGES", "ClusterDetect_PROFILE"});
  for (const auto& package : all_packages()) {
    const SearchHints& where = package.search_hints;
    append(names, {package.name + "_ROOT", upper(package.name) + "_ROOT", package.name + "_DIR"});
    for (const auto* list : {&package.static_switches, &package.more_inputs, &where.root_hints,
                             &where.include_hints, &where.library_hints, &where.toolkit_roots}) {
      append(names, *list);
    }
    for (const auto& entry : package.entries) names.push_back(entry.name);
  }
  for (const auto& profile : all_profiles()) {
    append(names, profile.bundle.system_switches);
    names.push_back(profile.shared_switch);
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

std::string word_for(EntryType type) {
  return type == EntryType::kBool       ? "BOOL"
         : type == EntryType::kPath     ? "PATH"
         : type == EntryType::kFilePath ? "FILEPATH"
                                        : "STRING";
}

EntryType type_for(Role role) {
  return role == Role::kInclude ? EntryType::kPath : EntryType::kFilePath;
}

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

Strings Report::errors() const {
  Strings all = bad_inputs;
  append(all, unmet);
  return all;
}

std::vector<CacheEntry> entries_of(const Outcome& outcome) {
  std::vector<CacheEntry> entries;
  if (!outcome.chosen) return entries;
  const std::string cause = cause_of(outcome);
  Variables others = outcome.chosen->more_entries;
  for (const auto& entry : outcome.package->entries) {
    others.erase(entry.name);
    const std::string value = entry_value(*outcome.chosen, entry);
    if (!value.empty())
      entries.push_back({entry.name, value, type_for(entry.role), cause, outcome.package});
  }
  for (const auto& [name, value] : others)
    entries.push_back({name, value, EntryType::kString, cause, outcome.package});
  return entries;
}

Report detect(const Inputs& inputs, Depth depth, const Scope& scope) {
  Report report;
  report.toolchain = read_toolchain(inputs);
  Detection(inputs, depth, scope, report).run();
  return report;
}

Strings input_names() {
  Strings names = setting_names();
  append(names, toolchain_input_names());
  append(names, Search::input_names());
  append(names, {"CMAKE_PROJECT_NAME", "ClusterDetect_CATALOG"});
  for (const auto& package : all_packages()) {
    names.push_back("CMAKE_DISABLE_FIND_PACKAGE_" + package.name);
    append(names, package.manual_settings);
    for (const auto& user : package.search_hints.wheel_users) names.push_back(user + "_DIR");
  }
  return each_once(std::move(names));
}

Strings environment_names() {
  Strings names = setting_names();
  append(names, Search::environment_names());
  return each_once(std::move(names));
}

}  // namespace clusterdetect
