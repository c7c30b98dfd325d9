#include "build/run_summary.h"

#include <fmt/format.h>

#include <algorithm>

#include "build/audit/audit_output.h"
#include "build/audit/include_scan.h"
#include "core/base/path.h"
#include "report/lists.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

// The missing packages that a failed compile or link asked for.
Strings missed_packages(Host& host, const Report& report,
                        const std::vector<BuildCommand>& commands) {
  constexpr int kLastFailures = 16;
  IncludeScan scan(host);
  Strings names;
  int failures = 0;
  for (auto command = commands.rbegin(); command != commands.rend() && failures < kLastFailures;
       ++command) {
    const CommandLine line = command->parsed();
    if (host.is_file(line.output)) continue;
    ++failures;
    for (const auto& outcome : report.outcomes) {
      const bool is_toolkit = outcome.package->is_toolkit();
      if ((outcome.chosen && !is_toolkit) || outcome.refusal.reason == Reason::kDisabled) continue;
      // nvcc brings its toolkit's headers and libraries, whatever has failed.
      if (is_toolkit && !has(command->missing, outcome.package->name)) continue;
      const auto has_header = [&](const SearchDir& directory) {
        return host.is_file(directory.path + "/" + outcome.package->header);
      };
      const bool lacks_header =
          std::none_of(line.include_dirs.begin(), line.include_dirs.end(), has_header);
      if ((has(command->missing, outcome.package->name) && (line.links || lacks_header)) ||
          (lacks_header && scan.reaches(line, *outcome.package)))
        add_once(names, outcome.package->name);
    }
  }
  return names;
}

Strings substitute_lines(Host& host, const std::string& plan_directory,
                         const std::vector<BuildCommand>& commands) {
  if (host.list(plan_directory + "/substitutes").empty()) return {};
  std::map<std::string, Strings> programs;
  for (const auto& command : commands) {
    const std::string output = command.parsed().output;
    for (const auto& file :
         host.is_file(output) ? substitutes_of(plan_directory, output) : Strings{})
      add_once(programs[file], name_of(output));
  }
  Strings lines;
  for (const auto& [file, names] : programs) {
    lines.push_back(fmt::format("the run path of {} also loads {}, though another copy is linked",
                                some_of(names), file));
  }
  return lines;
}

}  // namespace

Strings summarize_run(const Session& session, const Report& report,
                      const std::string& plan_directory, std::uint64_t log_size, bool has_failed) {
  File log(log_file_in(plan_directory));
  if (log.size() <= log_size) return {};
  // The files have changed since detection looked at them.
  Host host{Machine()};
  for (const auto& mount : session.host()->skipped_mounts()) host.skip_mount(mount);
  const std::vector<BuildCommand> latest = parse_log(log.read(log_size, log.size()));
  BuildTree tree;
  tree.kind = TreeKind::kRecorded;
  tree.commands = latest_commands(parse_log(log.read(0, log_size)));
  const std::size_t first_link = tree.commands.size();
  tree.commands.insert(tree.commands.end(), latest.begin(), latest.end());

  const Inputs inputs(host, session.variables());
  Finder finder(inputs, report.toolchain, Depth::kFirstUsable);
  Strings lines =
      short_audit_lines(findings_of(finder, usage_by_commands(finder, tree, first_link), false));
  append(lines, substitute_lines(host, plan_directory, latest));
  const Strings missed = has_failed ? missed_packages(host, report, latest) : Strings{};
  for (auto name = missed.rbegin(); name != missed.rend(); ++name) {
    const Refusal& refusal = report.outcome(lower(*name))->refusal;
    if (const Install* toolkit = report.chosen(lower(*name))) {
      lines.push_back(
          fmt::format("the build asks for {0}, but does not look in {1}\nfix: pass --with-cuda={2} "
                      "to configure, or CUDA_HOME={1} to make",
                      *name, toolkit->prefix, toolkit->details.at("with_cuda")));
      continue;
    }
    lines.push_back(refusal.with_fix(
        fmt::format("the build asks for {}, but {}{}", *name,
                    refusal.reason == Reason::kNotFound ? "there is " : "", refusal.detail)));
  }

  std::string kept;
  for (const auto& command : latest_commands(std::move(tree.commands))) {
    if (host.is_file(command.parsed().output)) kept += format_command(command);
  }
  write_own_file(log_file_in(plan_directory), kept, "");
  return lines;
}

}  // namespace clusterdetect
