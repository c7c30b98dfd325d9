// The checks that a site adds in its configuration.
#include <fmt/format.h>

#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

struct Observation {
  bool is_rooted = false;
  ToolRun run;
  FileKind kind = FileKind::kAbsent;
  std::optional<std::string> text;
};

Observation observe(Gatherer& gatherer, const SiteCheck& check) {
  Host& host = gatherer.host();
  Observation seen;
  seen.is_rooted = host.is_rooted();
  if (!check.command.empty()) seen.run = run_tool(gatherer, check.command);
  seen.kind = host.stat(check.path).kind;
  if (!check.path.empty() && !check.expect_text.empty()) seen.text = host.read_text(check.path);
  return seen;
}

Status bad_status(const SiteCheck& check) {
  return check.only_warns ? Status::kWarn : Status::kFail;
}

Verdict judge_command(const SiteCheck& check, const Observation& seen) {
  const ToolRun& run = seen.run;
  Verdict verdict;
  if (!run.was_run())
    return verdict.add(seen.is_rooted ? Status::kSkip : Status::kError, run.why_not);
  verdict.raw_output = tail_of(run.finished.output);
  if (!run.has_exited()) return verdict.error(run.complaint());
  if (static_cast<std::uint64_t>(run.finished.code) != check.expect_status) {
    return verdict.add(bad_status(check), fmt::format("{} (expected status {})", run.complaint(),
                                                      check.expect_status));
  }
  if (!contains(run.finished.output, check.expect_text)) {
    return verdict.add(bad_status(check),
                       fmt::format("`{}` did not print '{}'", run.name, check.expect_text));
  }
  return verdict.pass(fmt::format("`{}` did as expected", run.name));
}

Verdict judge_path(const SiteCheck& check, const Observation& seen) {
  const bool is_there = seen.kind != FileKind::kAbsent && seen.kind != FileKind::kBrokenLink;
  if (seen.kind == FileKind::kUnreadable ||
      (is_there && !check.expect_text.empty() && !seen.text)) {
    return Verdict().error(check.path + " cannot be read");
  }
  if (is_there && !contains(seen.text.value_or(""), check.expect_text)) {
    return Verdict().add(bad_status(check),
                         fmt::format("{} does not hold '{}'", check.path, check.expect_text));
  }
  return Verdict().add(is_there == check.expect_exists ? Status::kPass : bad_status(check),
                       check.path + (is_there ? " exists" : " does not exist"));
}

Check check_of(const SiteCheck& site) {
  const auto gather = [site](Gatherer& gatherer) { return observe(gatherer, site); };
  const auto judge = [site, gather](Gatherer& gatherer) {
    const auto& seen = std::any_cast<const Observation&>(gatherer.get(site.id, gather));
    return site.command.empty() ? judge_path(site, seen) : judge_command(site, seen);
  };
  return {site.id,
          printable(site.description.empty() ? site.id : site.description),
          site.fix.empty() ? "ask this site's administrators" : site.fix,
          judge,
          [id = site.id, gather](Gatherer& gatherer) { gatherer.start(id, gather); },
          "docs/doctor.md#a-sites-own-checks"};
}

}  // namespace

Checks site_checks(const Config& config) {
  Checks checks;
  for (const auto& site : config.checks) checks.push_back(check_of(site));
  return checks;
}

}  // namespace clusterdetect
