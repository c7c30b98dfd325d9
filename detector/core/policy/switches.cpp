#include "core/policy/switches.h"

namespace clusterdetect {
namespace {

void add_switch(Report& report, const std::string& name, bool on, const std::string& cause) {
  report.entries.push_back({name, on ? "ON" : "OFF", "BOOL", cause, nullptr});
}

}  // namespace

Switches::Switches(const Inputs& inputs, const Toolchain& toolchain, const Profile& profile)
    : inputs_(inputs),
      toolchain_(toolchain),
      distributed_(read("USE_DISTRIBUTED")),
      verbs_(read("USE_IBVERBS")),
      gloo_verbs_(read("USE_GLOO_IBVERBS")) {
  for (const auto& name : profile.verbs_switches) {
    verbs_aliases_.push_back(read(name));
    if (!verbs_.value)
      verbs_ = {verbs_.name, verbs_aliases_.back().value, verbs_aliases_.back().how};
  }
  for (const auto& package : all_packages()) {
    if (!package.switch_name.empty()) packages_.push_back(read(package.switch_name));
  }
}

Strings Switches::input_names() {
  return {"USE_DISTRIBUTED", "USE_IBVERBS", "USE_GLOO_IBVERBS"};
}

Switches::Said Switches::read(const std::string& name) const {
  const auto given = inputs_.given(name);
  return {name, inputs_.switch_value(name), given ? given->describe() : ""};
}

std::string Switches::why_all_off() const {
  if (distributed_.value) return *distributed_.value ? "" : distributed_.how;
  return toolchain_.is_windows ? "the target is Windows" : "";
}

std::string Switches::why_disabled(const Package& package) const {
  if (std::string all_off = why_all_off(); !all_off.empty()) return all_off;
  if (!toolchain_.is_linux) return "the target is not Linux";
  if (const auto name = "CMAKE_DISABLE_FIND_PACKAGE_" + package.name; inputs_.cmake_flag(name)) {
    return name + " is set";
  }
  for (const auto& said : packages_) {
    if (said.name == package.switch_name && said.value == false) return said.how;
  }
  if (package.name == "IBVerbs" && verbs_.value != true && gloo_verbs_.value != true) {
    return verbs_.value ? verbs_.how : gloo_verbs_.how;
  }
  return {};
}

void Switches::conclude_verbs(Report& report) const {
  const Outcome& verbs = *report.outcome("ibverbs");
  const Install* gloo = report.chosen("gloo");
  const auto decide = [&](const Said& said, const Said& other, const Refusal& obstacle,
                          const std::string& when_on) {
    const bool possible = obstacle.reason.empty();
    if (said.value == true && !possible) {
      report.unmet.push_back(said.how + " cannot be met: " + obstacle.detail +
                             (obstacle.fix.empty() ? "" : "\nfix: " + obstacle.fix));
    }
    const bool follows_other = !said.value && other.value == false;
    const bool on = possible && said.value != false && !follows_other;
    const std::string found_cause = possible ? when_on : obstacle.detail;
    add_switch(report, said.name, on,
               said.value && (possible || !*said.value) ? said.how
               : follows_other                          ? other.how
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
}

void Switches::conclude(Report& report) const {
  // The variable may be a default that the project cached before we came.
  for (const auto* said : {&distributed_, &verbs_, &gloo_verbs_}) {
    const auto given = inputs_.all_given(said->name);
    if (given.size() < 2 || parse_switch(given[0].value) == parse_switch(given[1].value)) continue;
    report.notes.push_back(given[0].describe() + " beats " + given[1].describe() + "; cmake -U " +
                           said->name + " hands it back");
  }
  const std::string all_off = why_all_off();
  add_switch(report, distributed_.name, all_off.empty(),
             !all_off.empty()     ? all_off
             : distributed_.value ? distributed_.how
                                  : "the default");
  if (all_off.empty()) {
    conclude_verbs(report);
    for (const auto& said : packages_) {
      if (said.value) add_switch(report, said.name, *said.value, said.how);
    }
    return;
  }
  std::vector<Said> others = {verbs_, gloo_verbs_};
  for (const auto* list : {&verbs_aliases_, &packages_})
    others.insert(others.end(), list->begin(), list->end());
  for (const auto& said : others) {
    add_switch(report, said.name, false, all_off);
    if (said.value == true) report.notes.push_back(said.how + " gives way to " + all_off);
  }
  report.switches_summary = "USE_DISTRIBUTED=OFF: " + all_off + ", so nothing was searched for";
}

}  // namespace clusterdetect
