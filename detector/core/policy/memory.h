#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

// What a build tree remembers between configures, so that `ninja` in another shell gives the same
// answer: the environment that was seen, and the installs that were chosen.
class Memory {
 public:
  // ClusterDetect__MEMORY among the variables is what store() gave at the last configure.
  Memory(Host& host, const Variables& variables);

  // The environment to detect with: today's, and the remembered values of what is merely absent.
  [[nodiscard]] const Variables& environment() const { return environment_; }
  [[nodiscard]] const Strings& kept_names() const { return kept_; }
  // "CONDA_PREFIX changed from A to B", for each variable that is no list.
  [[nodiscard]] const Strings& changes() const { return changes_; }
  // The conda environments and virtualenvs that another has replaced.
  [[nodiscard]] const Strings& left_prefixes() const { return left_; }
  // True if the last configure ended with another copy of the package, or with none.
  [[nodiscard]] bool chose_otherwise(const Outcome& outcome) const;

  [[nodiscard]] bool chose_the_same(const Outcome& outcome) const;

  // One line of printable text.
  [[nodiscard]] std::string store(const Report& report) const;

 private:
  [[nodiscard]] bool was_left(const std::string& path) const;
  [[nodiscard]] std::string restore_lost_entries(const std::string& name, const std::string& before,
                                                 const std::string& now) const;

  Variables stored_;
  Variables environment_;
  Strings kept_;
  Strings changes_;
  Strings left_;
};

}  // namespace clusterdetect
