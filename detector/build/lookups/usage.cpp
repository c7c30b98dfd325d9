#include "build/lookups/usage.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "core/policy/cautions.h"
#include "core/render/summary.h"
#include "report/lists.h"

namespace clusterdetect {
namespace {

// The lookups that ended at one install, or at none.
struct Usage {
  const Lookup* first = nullptr;
  std::optional<Install> copy;
  Strings labels;
  Strings linkers;
  Strings remarks;
  Strings also_loaded;
  Strings also_loaded_once_installed;
};

std::string remark_on(Project& project, const Lookup& lookup) {
  if (!lookup.copy) {
    if (!lookup.detected) return {};
    return lookup.label + " got nothing: " + lookup.detected->prefix +
           " has no such file that matches the project's other results";
  }
  if (!lookup.withdrawn_because.empty())
    return "not " + lookup.detected->prefix + ": " + lookup.withdrawn_because;
  if (lookup.linkage == Linkage::kStatic &&
      !has(project.profile().prefers_static, lookup.package) && !ends_with(lookup.file, ".a"))
    return "there is no static library, so " + lookup.label + " got the shared one";
  if (lookup.own_copy && !project.host().same_file(lookup.file, lookup.own_file) &&
      lookup.file != lookup.own_file) {
    const Install& own = *lookup.own_copy;
    const bool is_refused = !own.usable() && own.refusal.reason != Reason::kRuntimeOnly;
    return "in place of " + own.prefix + (own.version.empty() ? "" : " (" + own.version + ")") +
           (is_refused ? ": " + own.refusal.detail : "");
  }
  if (lookup.hold != Hold::kOnlyCopy || !lookup.detected) return {};
  return lookup.detected->prefix + " (" + lookup.detected->origin + ") does not have what " +
         lookup.label + " asks for";
}

std::string origin_of(const Lookup& lookup) {
  if (!lookup.has_projects_copy())
    return (lookup.detected->tier == Tier::kPin ? "set in " : "") + lookup.detected->origin;
  if (lookup.claim == Claim::kInherited || lookup.claim == Claim::kRemembered)
    return "kept from an earlier configure";
  if (lookup.claim == Claim::kPreset) return "set in " + lookup.variable;
  return lookup.hold == Hold::kOnlyCopy ? "the project's own lookup" : "the project's choice";
}

std::vector<Usage> usages_of(Project& project, const Package& package,
                             const LinkedLookups& linked) {
  std::vector<Usage> usages;
  const Lookups& lookups = project.lookups();
  for (std::size_t i = 0; i < lookups.size(); ++i) {
    const Lookup& lookup = lookups[i];
    if (lookup.package != package.name) continue;
    Strings linkers;
    for (const auto& [target, indices] : linked) {
      if (target->is_linked() && indices.lookups.count(i) > 0) linkers.push_back(target->name);
    }
    // Whether find_package() read our Config file shows only in what is linked.
    if (lookup.result == Result::kFindPackage && package.derived_entries.empty() && linkers.empty())
      continue;
    const auto is_same = [&lookup](const Usage& usage) {
      return usage.copy && lookup.copy ? usage.copy->prefix == lookup.copy->prefix : !lookup.copy;
    };
    auto usage = std::find_if(usages.begin(), usages.end(), is_same);
    if (usage == usages.end())
      usage = usages.insert(usages.end(), {&lookup, lookup.copy, {}, {}, {}, {}, {}});
    if (lookup.copy && (lookup.hold > usage->first->hold || !usage->copy)) usage->first = &lookup;
    if (lookup.copy && (lookup.part() != Part::kHeader || !usage->copy)) usage->copy = lookup.copy;
    for (const auto& soname : lookup.also_loaded) add_once(usage->also_loaded, soname);
    for (const auto& soname : lookup.also_loaded_once_installed)
      add_once(usage->also_loaded_once_installed, soname);
    for (const auto& note : lookup.load_notes) add_once(usage->remarks, note);
    if ((lookup.copy || !lookup.detected) && !starts_with(lookup.variable, "pkgcfg_lib_"))
      add_once(usage->labels, lookup.label);
    for (const auto& name : linkers) add_once(usage->linkers, name);
    // An optional sibling that nobody has is no news.
    if (lookup.copy || !has(package.siblings, lookup.name))
      add_once(usage->remarks, remark_on(project, lookup));
  }
  return usages;
}

Outcome outcome_of(Project& project, const Package& package, const Usage& usage) {
  Outcome outcome;
  outcome.package = &package;
  outcome.chosen = usage.copy;
  outcome.refusal = usage.first->miss;
  if (!usage.labels.empty())
    outcome.notes = {"for " + some_of(usage.labels) +
                     (usage.linkers.empty() ? "" : "; linked by " + some_of(usage.linkers))};
  append(outcome.notes, usage.remarks);
  if (!usage.also_loaded.empty())
    outcome.notes.push_back("the run path to it also loads " + some_of(usage.also_loaded) +
                            " from there, though other copies are linked");
  if (!usage.also_loaded_once_installed.empty())
    outcome.notes.push_back("once installed, programs also load " +
                            some_of(usage.also_loaded_once_installed) +
                            " from there, though other copies are linked");
  if (!usage.copy) {
    if (outcome.refusal.reason == Reason::kNone)
      outcome.refusal = {Reason::kNotFound, "the detected copy does not fit",
                         "see `detect explain " + package.key() + "`"};
    return outcome;
  }
  Install& copy = *outcome.chosen;
  copy.origin = origin_of(*usage.first);
  if (!copy.usable() && project.host().is_file(usage.first->file))
    outcome.notes.push_back("not verified: " + copy.refusal.detail);
  return outcome;
}

}  // namespace

void report_usage(Project& project, const LinkedLookups& linked) {
  const auto required =
      parse_requirements(project.inputs().value("ClusterDetect_REQUIRE"), "ClusterDetect_REQUIRE");
  Report report = detect(project.inputs(), Depth::kFirstUsable, project.scope());
  Strings lines = {summary_heading(report)};
  Strings errors;
  for (const auto& package : all_packages()) {
    for (const auto& usage : usages_of(project, package, linked)) {
      report.outcomes = {outcome_of(project, package, usage)};
      auto& copy = report.outcomes[0].chosen;
      if (copy && copy->usable()) {
        project.reply().depend_on(package, *copy);
        if (!usage.linkers.empty() && !is_ours_to_arrange(project, *usage.first) &&
            !project.is_projects_own(copy->library)) {
          copy->warnings.clear();
          warn_of_rivals(project.finder(), report);
          project.reply().warn(copy->warnings);
        }
      }
      append(lines, package_lines(report, report.outcomes[0], false));
      if (!copy || !copy->usable() || required.count(package.name) == 0) continue;
      check_requirement(project.host(), package, required.at(package.name), *copy);
      if (!copy->usable())
        errors.push_back("the project uses a copy that does not meet the requirement: " +
                         copy->refusal.detail);
    }
  }
  if (lines.size() == 1) lines[0] += "; the project asked for none of our packages";
  if (const Strings kept = split(project.detail("remembered"), ";");
      lines.size() > 1 && !kept.empty())
    lines.push_back(remembered_line(kept));
  project.reply().say(lines);
  project.reply().fail(errors);
}

}  // namespace clusterdetect
