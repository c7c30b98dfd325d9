#include "node/cluster/launcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <set>

#include "core/base/error.h"
#include "core/base/path.h"
#include "core/search/pkg_config.h"
#include "node/cluster/host_ranges.h"
#include "node/framework/reading.h"
#include "report/shell.h"

namespace clusterdetect {
namespace {

// Of pdsh's and clush's -w and -x, where those are plain lists and no files, groups or patterns.
Strings listed_hosts(const Strings& words) {
  const std::string wanted = join(flag_values(words, "-w"), ",");
  const std::string unwanted = join(flag_values(words, "-x"), ",");
  const std::string both = "," + wanted + "," + unwanted;
  if (both.find_first_of("^/@:*!&") != std::string::npos || contains(both, ",-") ||
      !flag_values(words, "-X").empty())
    return {};
  Strings hosts = unfold_hosts(wanted);
  const Strings left_out = unfold_hosts(unwanted);
  hosts.erase(std::remove_if(hosts.begin(), hosts.end(),
                             [&](const auto& host) { return has(left_out, host); }),
              hosts.end());
  return hosts;
}

// How many values an option of Hydra takes; nothing for one that we do not know.
std::optional<std::size_t> hydra_arity(const std::string& option) {
  static const Strings flags =
      split("l prepend-rank genvall genvnone envall envnone disable-auto-cleanup", " ");
  static const Strings with_one_value = split(
      "n np ppn f hostfile machinefile host hosts wdir launcher launcher-exec bootstrap rmk "
      "iface bind-to map-by genvlist envlist prepend-pattern",
      " ");
  if (has(flags, option)) return 0;
  if (has(with_one_value, option)) return 1;
  if (option == "env" || option == "genv") return 2;
  return {};
}

// Where Hydra's options end and the user's own wrapper begins; the end, if we cannot tell.
std::size_t hydra_command_start(const Strings& words) {
  std::size_t at = 1;
  while (at < words.size() && starts_with(words[at], "-")) {
    const auto arity = hydra_arity(words[at].substr(starts_with(words[at], "--") ? 2 : 1));
    // After "-env NAME=VALUE" it is unclear whether the next word is a value.
    if (!arity || (arity == 2U && at + 1 < words.size() && contains(words[at + 1], "=")))
      return words.size();
    at += 1 + *arity;
  }
  return has(words, ":") ? words.size() : std::min(at, words.size());
}

// Hydra has no setting that makes it outlive a killed process, but it puts up with an exit.
void shield_from_hydra(Strings& words) {
  const auto start = words.begin() + static_cast<std::ptrdiff_t>(hydra_command_start(words));
  words.insert(start, {"/bin/sh", "-c", R"("$@" || exit 1)", "sh"});
}

// These options make clush hold all output until its last node ends, so that one hung node would
// lose every report, or drop the labels that name the nodes.
Strings without_clush_gathering(const Strings& words) {
  constexpr std::string_view kWithValue = "wxgXsltuofRO";
  const std::set<char> dropped_letters = {'b', 'B', 'L', 'N'};
  Strings kept = {words.at(0)};
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "--dshbak" || word == "--diff") continue;
    if (word == "--" || !starts_with(word, "-")) {  // the user's own wrapper
      kept.insert(kept.end(), words.begin() + static_cast<std::ptrdiff_t>(i), words.end());
      break;
    }
    bool takes_next = false;
    if (starts_with(word, "--")) {
      kept.push_back(word);
      takes_next =
          has({"--hostfile",        "--machinefile", "--topology", "--pick",   "--user",
               "--fanout",          "--worker",      "--options",  "--option", "--group",
               "--groupsource",     "--groupsconf",  "--conf",     "--color",  "--connect_timeout",
               "--command_timeout", "--remote",      "--mode",     "--outdir", "--errdir"},
              word);
    } else {
      // Letters may be joined, as in -bw, and the first that takes a value takes the rest.
      const auto valued = std::min(word.find_first_of(kWithValue), word.size());
      for (const char letter : word.substr(1, valued - 1)) {
        if (dropped_letters.count(letter) == 0) kept.push_back({'-', letter});
      }
      if (valued < word.size()) kept.push_back("-" + word.substr(valued));
      takes_next = valued + 1 == word.size();
    }
    if (takes_next && i + 1 < words.size()) kept.push_back(words[++i]);
  }
  return kept;
}

}  // namespace

LaunchPlan plan_launch(Host& host, Strings launcher, const Strings& node_command) {
  const std::string name = name_of(launcher.at(0));
  const std::string program = find_tool(host, launcher[0]);
  if (program.empty())
    throw InputError(fmt::format("the launcher {} is not a program on PATH", launcher[0]));
  launcher[0] = program;

  LaunchPlan plan;
  if (name == "clush") {
    launcher = without_clush_gathering(launcher);
    // Its last few KB would stay in Python's buffer, and be lost if a hung node makes us end it.
    plan.command.environment["PYTHONUNBUFFERED"] = "1";
  }
  plan.expected_nodes.labels_name_nodes = name == "pdsh" || name == "clush";
  if (plan.expected_nodes.labels_name_nodes) plan.expected_nodes.hosts = listed_hosts(launcher);
  const bool uses_shell = name == "ssh" || name == "clush" ||
                          (name == "pdsh" && !has(flag_values(launcher, "-R"), "exec"));

  // Left to themselves, launchers answer one process's death by killing all the others.
  if (contains(name_of(host.real_path(program)), "hydra")) shield_from_hydra(launcher);
  for (const auto& [variable, value] : Variables{{"OMPI_MCA_orte_enable_recovery", "1"},
                                                 {"OMPI_MCA_orte_abort_on_non_zero_status", "0"},
                                                 {"PRTE_MCA_state_base_recoverable", "1"},
                                                 {"PRTE_MCA_state_base_error_non_zero_exit", "0"},
                                                 {"SLURM_KILL_BAD_EXIT", "0"},
                                                 {"SLURM_WAIT", "0"}}) {
    if (!host.env(variable)) plan.command.environment[variable] = value;
  }
  for (const auto& word : node_command) launcher.push_back(uses_shell ? shell_quote(word) : word);
  plan.command.words = std::move(launcher);
  return plan;
}

std::string run_launcher(Command command, const LaunchTimeouts& timeouts, StreamReader& reader,
                         const std::function<void()>& on_progress) {
  using Clock = std::chrono::steady_clock;
  constexpr std::size_t kFlood = std::size_t{16} << 20;
  auto deadline = Clock::now() + timeouts.first_response;
  command.deadline = std::chrono::hours(24 * 7);
  command.output_limit = std::numeric_limits<std::size_t>::max();
  command.grace = kLauncherGrace;
  command.on_output = [&](std::string_view bytes) {
    if (!reader.feed(bytes)) return;
    deadline = Clock::now() + timeouts.later;
    on_progress();
  };
  command.is_cancelled = [&] { return Clock::now() > deadline || reader.idle_size() > kFlood; };
  CommandResult finished = run_command(command);
  if (finished.termination == CommandResult::Termination::kNotStarted) {
    throw InputError(fmt::format("the launcher {} {}", command.words[0], finished.ending()));
  }
  if (reader.idle_size() > kFlood)
    finished.termination = CommandResult::Termination::kTooMuchOutput;
  reader.feed("\n");
  return finished.succeeded() ? "" : finished.ending();
}

}  // namespace clusterdetect
