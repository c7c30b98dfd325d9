#include "build/run.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "build/bundle_writer.h"
#include "build/injection.h"
#include "core/base/error.h"
#include "core/host/watchdog.h"
#include "core/render/summary.h"
#include "report/installation.h"
#include "report/output.h"
#include "report/shell.h"

namespace clusterdetect {
namespace {

// The command takes this process's place, so its exit status and signals need no passing on.
[[noreturn]] void exec(Strings command) {
  std::vector<char*> words;
  for (auto& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  ::execvp(words[0], words.data());
  const int error = errno;
  print_remark(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
  std::_Exit(error == ENOENT ? 127 : 126);  // as a shell does
}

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
  if (injection.report) {
    (void)std::fputs((join(summary_lines(*injection.report, false), "\n") + "\n").c_str(), stderr);
    if (const RunStatus status = print_problems(*injection.report); status != RunStatus::kSucceeded)
      return status;
  }
  if (is_dry) {
    print_result(as_script(injection));
    return RunStatus::kSucceeded;
  }
  if (injection.report) write_bundle(*injection.report, injection.bundle_directory);
  for (const auto& [name, value] : injection.environment) ::setenv(name.c_str(), value.c_str(), 1);
  exec(injection.command);
}

}  // namespace clusterdetect
