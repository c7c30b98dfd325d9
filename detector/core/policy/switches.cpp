#include "core/policy/switches.h"

#include "core/base/error.h"

namespace clusterdetect {
namespace {

const Package& transport_carrier() {
  for (const auto& package : all_packages()) {
    if (!package.verbs_switch.empty()) return package;
  }
  throw InputError("ClusterDetect_CATALOG: one package must keep its Verbs-Switch");
}

void add_switch(Report& report, const std::string& name, bool on, const std::string& cause) {
  report.entries.push_back({name, on ? "ON" : "OFF", EntryType::kBool, cause, nullptr});
}

}  // namespace

Switches::Switches(const Inputs& inputs, const Toolchain& toolchain, const Profile& profile,
                   SwitchUse use)
    : inputs_(inputs),
      toolchain_(toolchain),
      profile_(profile),
      use_(use),
      carrier_(transport_carrier()),
      distributed_(read("USE_DISTRIBUTED")),
      verbs_(read("USE_IBVERBS")),
      transport_(read(carrier_.verbs_switch)) {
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
  Strings names = {"USE_DISTRIBUTED", "USE_IBVERBS", transport_carrier().verbs_switch};
  for (const auto& package : all_packages()) add_once(names, package.switch_name);
  for (const auto& profile : all_profiles()) append(names, profile.verbs_switches);
  return names;
}

Switches::Switch Switches::read(const std::string& name) const {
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
  if (package.name == "IBVerbs" && verbs_.value != true && transport_.value != true) {
    if (verbs_.value || transport_.value) return verbs_.value ? verbs_.how : transport_.how;
    if (use_ == SwitchUse::kDecide && !can_use_verbs(inputs_, profile_))
      return "this release of the project cannot use " + carrier_.name + "'s verbs transport";
  }
  return {};
}

void Switches::conclude_verbs(Report& report) const {
  const Outcome& verbs = *report.outcome("ibverbs");
  const Install* carrier = report.chosen(carrier_.key());
  const auto decide = [&](const Switch& setting, const Switch& other, const Refusal& obstacle,
                          const std::string& when_on) {
    const bool possible = obstacle.reason == Reason::kNone;
    if (setting.value == true && setting.is_users && !possible) {
      report.unmet.push_back(obstacle.with_fix(setting.how + " cannot be met: " + obstacle.detail));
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
  const bool is_unusable = !verbs.chosen && obstacle.reason != Reason::kDisabled;
  if (is_unusable) obstacle.detail = "verbs is not usable (" + obstacle.detail + ")";
  const bool verbs_on = decide(verbs_, transport_, obstacle, "verbs is usable");
  const std::string verbs_cause = report.entries.back().cause;
  for (const auto& alias : verbs_aliases_)
    add_switch(report, alias.name, verbs_on && alias.value != false, verbs_cause);

  if (verbs.chosen && carrier != nullptr && !has(carrier->features, "ibverbs")) {
    obstacle = {Reason::kMissingFeature,
                "the " + carrier_.name + " in " + carrier->prefix +
                    " was built without the verbs transport",
                "rebuild " + carrier_.name + " with -DUSE_IBVERBS=ON"};
  }
  const bool transport_on = decide(
      transport_, verbs_, obstacle,
      carrier == nullptr ? "verbs is usable"
                         : "verbs is usable and this " + carrier_.name + " has the transport");
  // The table has already said why verbs is missing.
  const std::string cause = report.entries.back().cause;
  report.switches_summary =
      transport_.name + "=" + (transport_on ? "ON: " : "OFF: ") +
      (cause == obstacle.detail && is_unusable ? "verbs is not usable" : cause);
  // The switch by which the profile's project takes on verbs, if we have just turned it on.
  std::string turned_on;
  if (verbs_on && has(profile_.builds_itself, carrier_.name)) turned_on = verbs_.name;
  if (transport_on && !profile_.bundle.package.empty()) turned_on = transport_.name;
  if (verbs_on && !verbs_aliases_.empty()) turned_on = verbs_aliases_[0].name;
  if (!turned_on.empty() && !verbs_.value && !transport_.value) {
    report.notes.push_back("the build now needs libibverbs wherever it runs; " + turned_on +
                           "=0 turns that off");
  }
}

void Switches::conclude(Report& report) const {
  if (use_ != SwitchUse::kDecide) return;
  for (const auto* setting : {&distributed_, &verbs_, &transport_}) {
    const auto given = inputs_.all_given(setting->name);
    const auto winner = inputs_.switch_setting(setting->name);
    if (!winner || winner->from_environment) continue;
    const std::string undo = "; cmake -U " + setting->name + " hands it back";
    if (winner->owner == Owner::kInherited && setting->value == false) {
      report.notes.push_back(winner->describe() +
                             " was in the cache before ClusterDetect was first used in this tree" +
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
    if (report.outcome("ibverbs") != nullptr) conclude_verbs(report);
    for (const auto& setting : packages_) {
      if (setting.value) add_switch(report, setting.name, *setting.value, setting.how);
    }
    return;
  }
  std::vector<Switch> others = {verbs_, transport_};
  for (const auto* list : {&verbs_aliases_, &packages_})
    others.insert(others.end(), list->begin(), list->end());
  for (const auto& setting : others) {
    add_switch(report, setting.name, false, all_off);
    if (setting.value == true) report.notes.push_back(setting.how + " gives way to " + all_off);
  }
  report.switches_summary = "USE_DISTRIBUTED=OFF: " + all_off + ", so nothing was searched for";
}

}  // namespace clusterdetect
