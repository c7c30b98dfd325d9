#include "build/run.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

#include "build/compiler/journal.h"
#include "build/injection.h"
#include "build/run_summary.h"
#include "core/base/error.h"
#include "core/host/watchdog.h"
#include "process/foreground.h"
#include "report/installation.h"
#include "report/output.h"
#include "report/shell.h"

namespace clusterdetect {
namespace {

std::string as_script(const Injection& injection) {
  std::string script;
  for (const auto& [name, value] : injection.environment)
    script += fmt::format("export {}={}\n", name, shell_quote(value));
  Strings words;
  for (const auto& word : injection.command) words.push_back(shell_quote(word));
  return script + join(words, " ") + "\n";
}

}  // namespace

void run_as_cmake(const Strings& arguments) {
  withdraw_compiler_setup();
  Host host{Machine()};
  Strings path;
  for (const auto& directory : split(host.env("PATH").value_or(""), ":")) {
    if (!host.same_file(directory + "/cmake", own_program())) path.push_back(directory);
  }
  ::setenv("PATH", join(path, ":").c_str(), 1);
  Strings command = {"cmake"};
  append(command, arguments);
  const Strings hooked = with_cmake_hook(command);
  if (hooked != command && host.env("CMAKE_TOOLCHAIN_FILE") == toolchain_hook())
    ::unsetenv("CMAKE_TOOLCHAIN_FILE");
  exec(hooked);
}

RunStatus run_build(const Session& session, const Strings& command,
                    const std::string& state_directory, bool is_dry) {
  if (session.host()->is_replay() || session.host()->is_rooted()) {
    throw InputError("run builds on this machine, so it takes neither --root nor --replay");
  }
  const Injection injection =
      watched(*session.host(), [&] { return plan_injection(session, command, state_directory); });
  if (!is_dry) session.remark_on_gaps();
  for (const auto& remark : injection.remarks) print_remark(remark);
  if (injection.report && injection.report->failed()) {
    Report problems;
    problems.unmet = injection.report->unmet;
    problems.bad_inputs = injection.report->bad_inputs;
    return print_problems(problems);
  }
  if (is_dry) {
    print_result(as_script(injection));
    return RunStatus::kSucceeded;
  }
  if (injection.report) write_compiler_setup(injection.setup);
  const auto start = [&injection] {
    for (const auto& [name, value] : injection.environment)
      ::setenv(name.c_str(), value.c_str(), 1);
    exec(injection.command);
  };
  // A configure ends with its own summary, so the command can take this process's place.
  if (!injection.report) start();
  const std::string& plan_directory = injection.setup.plan.directory;
  const std::uint64_t log_size = File(log_file_in(plan_directory)).size();
  const int status = run_in_foreground(start);
  try {
    for (const auto& line :
         WIFSIGNALED(status)
             ? Strings{}
             : summarize_run(session, *injection.report, plan_directory, log_size, status != 0))
      print_remark(line);
  } catch (const std::exception& error) {
    print_remark(error.what());  // the exit status is still the command's
  }
  end_like(status);
}

}  // namespace clusterdetect
