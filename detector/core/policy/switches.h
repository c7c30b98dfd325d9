#pragma once

#include "core/policy/profiles.h"
#include "core/policy/report.h"

namespace clusterdetect {

enum class SwitchUse {
  kDecide,  // obey the switches, and work out those that nobody set
  kObey,
  kIgnore,  // the names belong to somebody who means something else by them
};

// The USE_* switches: what the user said, and what follows from it and from the search.
class Switches {
 public:
  // Throws InputError for a value that is neither on nor off.
  Switches(const Inputs& inputs, const Toolchain& toolchain, const Profile& profile, SwitchUse use);

  // Why everything is off; empty if it is not.
  [[nodiscard]] std::string why_all_off() const;
  // Why a package is not to be searched for; empty if it is.
  [[nodiscard]] std::string why_disabled(const Package& package) const;
  [[nodiscard]] bool demands_verbs_transport() const { return transport_.value == true; }
  // Adds the switches' entries, their summary, and those that are ON and not met.
  void conclude(Report& report) const;

  // Every switch that turns packages on or off, those of all profiles included.
  static Strings input_names();

 private:
  struct Switch {
    std::string name;
    std::optional<bool> value;
    std::string how;        // "USE_IBVERBS=0 in the environment"
    bool is_users = false;  // otherwise ON means "if available"
  };
  [[nodiscard]] Switch read(const std::string& name) const;
  void conclude_verbs(Report& report) const;

  const Inputs& inputs_;
  const Toolchain& toolchain_;
  const Profile& profile_;
  SwitchUse use_;
  const Package& carrier_;  // the package whose verbs transport has a switch
  Switch distributed_;
  Switch verbs_;
  Switch transport_;
  std::vector<Switch> verbs_aliases_;
  std::vector<Switch> packages_;
};

}  // namespace clusterdetect
