#pragma once

#include "core/policy/profiles.h"
#include "core/policy/report.h"

namespace clusterdetect {

// The USE_* switches: what the user said, and what follows from it and from the search.
class Switches {
 public:
  // Throws InputError for a value that is neither on nor off.
  Switches(const Inputs& inputs, const Toolchain& toolchain, const Profile& profile);

  // Why a package is not to be searched for; empty if it is.
  [[nodiscard]] std::string why_disabled(const Package& package) const;
  [[nodiscard]] bool demands_gloo_verbs() const { return gloo_verbs_.value == true; }
  // Adds the switches' entries, their summary, and those that are ON and not met.
  void conclude(Report& report) const;

  static Strings input_names();

 private:
  struct Said {
    std::string name;
    std::optional<bool> value;
    std::string how;  // "USE_IBVERBS=0 in the environment"
  };
  [[nodiscard]] Said read(const std::string& name) const;
  // Why everything is off; empty if it is not.
  [[nodiscard]] std::string why_all_off() const;
  void conclude_verbs(Report& report) const;

  const Inputs& inputs_;
  const Toolchain& toolchain_;
  Said distributed_;
  Said verbs_;
  Said gloo_verbs_;
  std::vector<Said> verbs_aliases_;
  std::vector<Said> packages_;
};

}  // namespace clusterdetect
