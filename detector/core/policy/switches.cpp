#include "core/policy/switches.h"

namespace clusterdetect {
namespace {

void add_switch(Report& report, const std::string& name, bool on, const std::string& cause) {
  report.entries.push_back({name, on ? "ON" : "OFF", "BOOL", cause, nullptr});
}

}  // namespace

Switches::Switches(const Inputs& inputs, const Toolchain& toolchain, const Profile& profile,
                   SwitchUse use)
    : inputs_(inputs),
      toolchain_(toolchain),
      profile_(profile),
      use_(use),
      distributed_(read("USE_DISTRIBUTED")),
      verbs_(read("USE_IBVERBS")),
      gloo_verbs_(read("USE_GLOO_IBVERBS")) {
  for (const auto& name : profile.verbs_switches) {
    verbs_aliases_.push_back(read(name));
    if (verbs_.value) continue;
    verbs_ = verbs_aliases_.back();
    verbs_.name = "USE_IBVERBS";
  }
  for (const auto& package : all_packages()) {
    if (!package.switch_name.empty()) packages_.push_back(read(package.switch_name));
  }
}

Strings Switches::input_names() {
  Strings names = {"USE_DISTRIBUTED", "USE_IBVERBS", "USE_GLOO_IBVERBS"};
  for (const auto& package : all_packages()) add_once(names, package.switch_name);
  for (const auto& profile : all_profiles()) append(names, profile.verbs_switches);
  return names;
}

Switches::Setting Switches::read(const std::string& name) const {
  const auto given = inputs_.switch_setting(name);
  if (!given || use_ == SwitchUse::kIgnore) return {name, {}, "", false};
  const auto value = inputs_.switch_value(name);
  return {name, value, value ? given->describe() : "", given->owner == Owner::kUser};
}

std::string Switches::why_all_off() const {
  return distributed_.value == false ? distributed_.how : "";
}

std::string Switches::why_disabled(const Package& package) const {
  if (std::string all_off = why_all_off(); !all_off.empty()) return all_off;
  if (!toolchain_.is_linux) return "the target is not Linux";
  if (const auto name = "CMAKE_DISABLE_FIND_PACKAGE_" + package.name; inputs_.cmake_flag(name)) {
    return name + " is set";
  }
  for (const auto& setting : packages_) {
    if (setting.name == package.switch_name && setting.value == false) return setting.how;
  }
  if (package.name == "IBVerbs" && verbs_.value != true && gloo_verbs_.value != true) {
    if (verbs_.value || gloo_verbs_.value) return verbs_.value ? verbs_.how : gloo_verbs_.how;
    if (use_ == SwitchUse::kDecide && !can_use_verbs(inputs_, profile_))
      return "this release of the project cannot use Gloo's verbs transport";
  }
  return {};
}

void Switches::conclude_verbs(Report& report) const {
  const Outcome& verbs = *report.outcome("ibverbs");
  const Install* gloo = report.chosen("gloo");
  const auto decide = [&](const Setting& setting, const Setting& other, const Refusal& obstacle,
                          const std::string& when_on) {
    const bool possible = obstacle.reason.empty();
    if (setting.value == true && setting.is_users && !possible) {
      report.unmet.push_back(setting.how + " cannot be met: " + obstacle.detail +
                             (obstacle.fix.empty() ? "" : "\nfix: " + obstacle.fix));
    }
    const bool follows_other = !setting.value && other.value == false;
    const bool on = possible && setting.value != false && !follows_other;
    const std::string found_cause = possible ? when_on : obstacle.detail;
    add_switch(report, setting.name, on,
               setting.value && (possible || !*setting.value) ? setting.how
               : follows_other                                ? other.how
                                                              : found_cause);
    return on;
  };
  Refusal obstacle = verbs.refusal;
  if (!verbs.chosen && obstacle.reason != "disabled")
    obstacle.detail = "verbs is not usable (" + obstacle.detail + ")";
  const bool verbs_on = decide(verbs_, gloo_verbs_, obstacle, "verbs is usable");
  const std::string verbs_cause = report.entries.back().cause;
  for (const auto& alias : verbs_aliases_)
    add_switch(report, alias.name, verbs_on && alias.value != false, verbs_cause);

  if (verbs.chosen && gloo != nullptr && !has(gloo->features, "ibverbs")) {
    obstacle = {"missing-feature",
                "the Gloo in " + gloo->prefix + " was built without the verbs transport",
                "rebuild Gloo with -DUSE_IBVERBS=ON"};
  }
  const bool gloo_on = decide(
      gloo_verbs_, verbs_, obstacle,
      gloo == nullptr ? "verbs is usable" : "verbs is usable and this Gloo has the transport");
  // The table has already said why verbs is missing.
  const std::string cause = report.entries.back().cause;
  report.switches_summary =
      std::string("USE_GLOO_IBVERBS=") + (gloo_on ? "ON: " : "OFF: ") +
      (starts_with(cause, "verbs is not usable") ? "verbs is not usable" : cause);
  // The switch by which the profile's project takes on verbs, if we have just turned it on.
  std::string turned_on;
  if (verbs_on && has(profile_.builds_itself, "Gloo")) turned_on = verbs_.name;
  if (gloo_on && !profile_.bundle.package.empty()) turned_on = gloo_verbs_.name;
  if (verbs_on && !verbs_aliases_.empty()) turned_on = verbs_aliases_[0].name;
  if (!turned_on.empty() && !verbs_.value && !gloo_verbs_.value) {
    report.notes.push_back("the build now needs libibverbs wherever it runs; " + turned_on +
                           "=0 turns that off");
  }
}

void Switches::conclude(Report& report) const {
  if (use_ != SwitchUse::kDecide) return;
  for (const auto* setting : {&distributed_, &verbs_, &gloo_verbs_}) {
    const auto given = inputs_.all_given(setting->name);
    const auto winner = inputs_.switch_setting(setting->name);
    if (!winner || winner->from_environment) continue;
    const std::string undo = "; cmake -U " + setting->name + " hands it back";
    if (winner->owner == Owner::kInherited && setting->value == false) {
      report.notes.push_back(winner->describe() + " was in the cache before ClusterDetect came" +
                             undo);
    } else if (given.size() > 1 && parse_switch(given[0].value) != parse_switch(given[1].value)) {
      report.notes.push_back(given[0].describe() + " beats " + given[1].describe() + undo);
    }
  }
  const std::string all_off = why_all_off();
  // On other systems projects have defaults of their own, and we have nothing to add.
  if (distributed_.value || toolchain_.is_linux) {
    add_switch(report, distributed_.name, all_off.empty(),
               distributed_.value ? distributed_.how : "the default");
  }
  if (all_off.empty()) {
    conclude_verbs(report);
    for (const auto& setting : packages_) {
      if (setting.value) add_switch(report, setting.name, *setting.value, setting.how);
    }
    return;
  }
  std::vector<Setting> others = {verbs_, gloo_verbs_};
  for (const auto* list : {&verbs_aliases_, &packages_})
    others.insert(others.end(), list->begin(), list->end());
  for (const auto& setting : others) {
    add_switch(report, setting.name, false, all_off);
    if (setting.value == true) report.notes.push_back(setting.how + " gives way to " + all_off);
  }
  report.switches_summary = "USE_DISTRIBUTED=OFF: " + all_off + ", so nothing was searched for";
}

}  // namespace clusterdetect
