#include "build/lookups/answerer.h"

#include <algorithm>

#include "build/lookups/answers.h"
#include "build/lookups/compiling.h"
#include "build/lookups/default_entries.h"
#include "build/lookups/find_commands.h"
#include "build/lookups/neighbours.h"
#include "build/lookups/packages.h"
#include "build/lookups/run_paths.h"
#include "build/lookups/toolkit_libraries.h"
#include "build/lookups/trials.h"
#include "build/lookups/usage.h"
#include "build/lookups/view.h"
#include "core/base/path.h"
#include "core/render/summary.h"

namespace clusterdetect {
namespace {

// Only a profile's switches and the user's requirements cannot wait for the project to ask.
void start_configure(Project& project) {
  const Profile& profile = project.profile();
  Scope scope = project.scope();
  scope.named_packages = true;
  const bool has_switches = !profile.verbs_switches.empty() || !profile.builds_itself.empty() ||
                            !profile.bundle.package.empty();
  if (has_switches) {
    scope.switches = SwitchUse::kDecide;
    scope.packages = {"IBVerbs", profile.bundle.package};
  }
  const Report report = detect(project.inputs(), Depth::kFirstUsable, scope);
  Reply& reply = project.reply();
  if (!report.outcomes.empty()) reply.say(summary_lines(report, false));
  reply.warn(report.warnings);
  reply.fail(report.unmet.empty() && project.inputs().value("ClusterDetect_REQUIRE").empty()
                 ? Strings{}
                 : report.errors());
  reply.write_switches(report);
  reply.remember(report);
  if (profile.name.empty()) reply.call("leave_switches", {});
  reply.call("set", {"run", "REMEMBERED", join(project.memory().kept_names(), ";")});
  reply.call("set", {"run", "NAMES", names_pattern()});
  reply.call("set", {"run", "NAME_STARTS", name_starts_pattern()});
  reply.call("set", {"run", "TOOLKIT_NAMES", toolkit_names_pattern()});
  reply.call("set", {"run", "MODULES", modules_pattern()});
}

LinkedLookups arrange_targets(Project& project, Targets& targets) {
  link_neighbours(project, targets);
  LinkedLookups linked = arrange_links(project, targets);
  arrange_includes(project, targets, linked);
  arrange_run_paths(project, targets, linked);
  arrange_toolkit_libraries(project, targets);
  return linked;
}

void answer_trial(Project& project) {
  Targets targets(project);
  if (add_included_headers(project, targets)) project.reply().call("mark_trial", {});
  if (!arrange_targets(project, targets).empty()) project.reply().call("mark_trial", {});
  // What a trial links by path says nothing about the project.
  Lookups& lookups = project.lookups();
  lookups.erase(std::remove_if(lookups.begin(), lookups.end(),
                               [](const Lookup& lookup) { return lookup.list_file.empty(); }),
                lookups.end());
}

void finish_configure(Project& project) {
  Targets targets(project);
  const LinkedLookups linked = arrange_targets(project, targets);
  // The targets have their views by now, and whoever reads the cache wants the real place.
  for (const auto& lookup : project.lookups()) {
    if (lookup.variable.empty() || lookup.value == lookup.own_value) continue;
    if (lookup.result == Result::kLibraryFile || is_within(lookup.value, project.views_dir()))
      project.reply().call("claim_copies", {lookup.value});
    project.reply().call(
        "revise", {lookup.variable, lookup.value, directory_behind_view(project, lookup.value)});
  }
  if (!project.detail("installs").empty()) keep_views_out_of_installs(project);
  write_default_entries(project);
  report_usage(project, linked);
}

}  // namespace

std::string answer_run_question(Host& host, const std::string& question, const Variables& request,
                                const Variables& details) {
  const std::map<std::string, void (*)(Project&)> questions = {
      {"start", start_configure},        {"find", answer_find_command},
      {"pkg-config", answer_pkg_config}, {"package", answer_find_package},
      {"entry", answer_entry},           {"trial", answer_trial},
      {"finish", finish_configure}};
  if (questions.count(question) == 0)
    throw std::invalid_argument("there is no question '" + question + "'");
  return watched_reply(host, request, [&] {
    use_catalog_of(host, request);
    Project project(host, request, details);
    questions.at(question)(project);
    project.save();
    return project.reply().code();
  });
}

}  // namespace clusterdetect
