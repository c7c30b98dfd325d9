// The frame that `doctor` and `verify` share.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "node/framework/gatherer.h"
#include "node/framework/verdict.h"

namespace clusterdetect {

struct Check {
  std::string id;
  std::string description;
  std::string fix;  // the general one; a finding may know better
  std::function<Verdict(Gatherer&)> judge;
  std::function<void(Gatherer&)> start_gathering{};
  std::string docs{};  // a page, and the anchor in it
};
using Checks = std::vector<Check>;

// A check that is a pure function. Its parameters say which facts to gather.
template <class... Kinds>
Check make_check(const std::string& id, std::string description, std::string fix,
                 Verdict (*judge)(const Kinds&...)) {
  return {id,
          std::move(description),
          std::move(fix),
          [judge](Gatherer& gatherer) { return judge(gatherer.get<Kinds>()...); },
          [](Gatherer& gatherer) { (gatherer.start<Kinds>(), ...); },
          "docs/checks.md#" + replace_all(id, ".", "")};
}

struct CheckResult {
  std::string id;
  std::string description;
  std::string docs;
  Status status = Status::kSkip;
  Strings fixes;    // none unless something is wrong
  Verdict verdict;  // its findings are printable, and the worst comes first
};
using CheckResults = std::vector<CheckResult>;

// Patterns are ids or their beginnings, with or without commas between them. Throws InputError
// for one that matches nothing.
Checks select_checks(const Checks& checks, const Strings& only, const Strings& skip);

// Judges in order. `on_turn` hears the position of each check before it is waited for.
CheckResults run_checks(const Checks& checks, Gatherer& gatherer, bool fail_fast = false,
                        const std::function<void(std::size_t)>& on_turn = {});

bool any_failed(const CheckResults& results);

}  // namespace clusterdetect
