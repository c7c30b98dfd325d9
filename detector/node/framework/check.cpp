#include "node/framework/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

std::set<std::string> matching_ids(const Checks& checks, const Strings& patterns) {
  Strings ids;
  for (const auto& check : checks) ids.push_back(check.id);
  std::set<std::string> matches;
  for (auto pattern : split(lower(join(patterns, ",")), ", ")) {
    if (ends_with(pattern, "*")) pattern.pop_back();
    // mpi.launch is an id, and must not bring mpi.launcher along.
    const bool is_id = has(ids, pattern);
    bool is_used = false;
    for (const auto& id : ids) {
      if (is_id ? id != pattern : !starts_with(id, pattern)) continue;
      matches.insert(id);
      is_used = true;
    }
    if (!is_used) {
      throw InputError(fmt::format("no check's id begins with '{}'; --list shows them{}", pattern,
                                   suggestion_for(pattern, ids)));
    }
  }
  return matches;
}

Verdict judge_safely(const Check& check, Gatherer& gatherer) {
  try {
    return check.judge(gatherer);
  } catch (const InputError&) {
    throw;
  } catch (const TimeoutError& error) {
    return Verdict().error(error.what(),
                           "look for a stuck driver or file system (dmesg), or raise --timeout");
  } catch (const std::exception& error) {
    return Verdict().error(error.what(),
                           "see that memory and processes have not run out; if not, report this");
  }
}

CheckResult result_of(const Check& check, Verdict verdict) {
  constexpr std::size_t kMostFindings = 200;
  constexpr std::size_t kLongestFinding = 2000;
  auto& findings = verdict.findings;
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.status > b.status; });
  if (findings.size() > kMostFindings) {
    const auto more = findings.size() - kMostFindings;
    findings.resize(kMostFindings);
    verdict.note(fmt::format("and {} more", more));
  }
  Strings fixes;
  for (auto& finding : findings) {
    finding.text = printable(finding.text, kLongestFinding);
    if (finding.status < Status::kWarn) continue;
    add_once(fixes, printable(finding.fix.empty() ? check.fix : finding.fix));
  }
  const Status status = verdict.status();
  return {check.id, check.description, check.docs, status, std::move(fixes), std::move(verdict)};
}

}  // namespace

Checks select_checks(const Checks& checks, const Strings& only, const Strings& skip) {
  const auto wanted = matching_ids(checks, only);
  const auto unwanted = matching_ids(checks, skip);
  Checks selected;
  std::copy_if(checks.begin(), checks.end(), std::back_inserter(selected), [&](const Check& check) {
    return (only.empty() || wanted.count(check.id) > 0) && unwanted.count(check.id) == 0;
  });
  if (selected.empty()) throw InputError("--only and --skip leave no check to run");
  return selected;
}

CheckResults run_checks(const Checks& checks, Gatherer& gatherer, bool fail_fast,
                        const std::function<void(std::size_t)>& on_turn) {
  for (const auto& check : checks) {
    try {
      if (check.start_gathering) check.start_gathering(gatherer);
    } catch (const std::system_error&) {
      break;  // No thread can be had now. Judging tries again, and reports it.
    }
  }
  CheckResults results;
  for (const auto& check : checks) {
    if (on_turn) on_turn(results.size());
    results.push_back(result_of(check, judge_safely(check, gatherer)));
    if (fail_fast && is_failure(results.back().status)) break;
  }
  return results;
}

bool any_failed(const CheckResults& results) {
  return std::any_of(results.begin(), results.end(),
                     [](const CheckResult& result) { return is_failure(result.status); });
}

}  // namespace clusterdetect
