#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

enum class Occasion {
  kConfigure,      // somebody ran CMake
  kRegeneration,   // the build tool did, perhaps in another shell
  kLaterQuestion,  // the same configure has already been through this
};

// What a build tree remembers between configures, so that `ninja` in another shell gives the same
// answer: the environment that was seen, and the installs that were chosen.
class Memory {
 public:
  // ClusterDetect__MEMORY among the variables is what store() gave last.
  Memory(Host& host, const Variables& variables, Occasion occasion);

  // The environment to detect with: today's, and the remembered values of what is merely absent.
  [[nodiscard]] const Variables& environment() const { return environment_; }
  // The variables among those that are absent today, apart from lists such as PATH.
  [[nodiscard]] Strings kept_names() const;
  // "CONDA_PREFIX changed from A to B", for each variable that is no list.
  [[nodiscard]] const Strings& changes() const { return changes_; }
  // The conda environments and virtualenvs that another has replaced.
  [[nodiscard]] const Strings& left_prefixes() const { return left_; }

  // One line of printable text.
  [[nodiscard]] std::string store(const Report& report) const;

 private:
  [[nodiscard]] std::string today(const std::string& name) const;
  [[nodiscard]] std::string before(const std::string& name) const;
  [[nodiscard]] bool was_left(const std::string& path) const;
  [[nodiscard]] bool was_in_sight(const std::string& prefix) const;
  [[nodiscard]] std::string restore_lost_entries(const std::string& name, const std::string& before,
                                                 const std::string& now) const;
  void note_left_environments();
  void forget_what_has_rivals(const Variables& variables);

  Host& host_;
  Occasion occasion_;
  Variables stored_;
  Variables environment_;
  Strings restored_;  // the names whose value is not today's
  Strings changes_;
  Strings left_;
};

}  // namespace clusterdetect
