#include "process/run.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "process/groups.h"
#include "process/spawn.h"

namespace clusterdetect {
namespace {

using Clock = std::chrono::steady_clock;
using How = Finished::How;
using namespace std::chrono_literals;

// In the order of How. Captures hold these words.
constexpr std::array<std::string_view, 5> kHowWords = {"exited", "signalled", "timed-out",
                                                       "too-much-output", "not-started"};

// Follows one child from its start to the end of its group.
class Supervisor {
 public:
  Supervisor(Child child, const Command& command)
      : child_(child), command_(command), group_(child.id) {}
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;

  ~Supervisor() {
    // The leader is not yet reaped, so its number cannot have passed to a stranger.
    ::killpg(child_.id, SIGKILL);
    ::kill(child_.id, SIGKILL);
    ::close(child_.output);
    // One that is stuck in a driver does not die, and is left to init.
    const auto patience = Clock::now() + 100ms;
    while (::waitpid(child_.id, nullptr, WNOHANG) == 0 && Clock::now() < patience) {
      std::this_thread::sleep_for(1ms);
    }
  }

  Finished finish() {
    const auto deadline = Clock::now() + command_.deadline;
    const auto is_time_up = [&] {
      return Clock::now() >= deadline || (command_.gives_up && command_.gives_up());
    };
    while (!has_exited() && !is_flooded() && pending_interrupt() == 0 && !is_time_up()) {
      read_some(10ms);
    }
    if (!has_exited()) {
      finished_.how = pending_interrupt() != 0 ? How::kSignalled : How::kTimedOut;
      finished_.code = pending_interrupt();
      ::killpg(child_.id, SIGTERM);
      const auto end_of_grace = Clock::now() + command_.grace;
      while (!peek_exit() && Clock::now() < end_of_grace) read_some(10ms);
    }
    // What is left in the pipe. A grandchild may hold it open, so its end is not waited for.
    ::killpg(child_.id, SIGKILL);
    while (!is_flooded() && read_some(0ms)) {
    }
    if (is_flooded()) finished_.how = How::kTooMuchOutput;
    return std::move(finished_);
  }

 private:
  [[nodiscard]] bool is_flooded() const { return received_ > command_.output_limit; }

  [[nodiscard]] std::optional<siginfo_t> peek_exit() const {
    siginfo_t info{};
    ::waitid(P_PID, static_cast<id_t>(child_.id), &info, WEXITED | WNOHANG | WNOWAIT);
    return info.si_pid == 0 ? std::nullopt : std::optional(info);
  }

  bool has_exited() {
    const auto info = peek_exit();
    if (!info) return false;
    finished_.how = info->si_code == CLD_EXITED ? How::kExited : How::kSignalled;
    finished_.code = info->si_status;
    return true;
  }

  bool read_some(std::chrono::milliseconds patience) {
    if (is_closed_) {
      // The exit usually follows the end of the output at once.
      std::this_thread::sleep_for(std::min<std::chrono::microseconds>(pause_, patience));
      pause_ = std::min<std::chrono::microseconds>(pause_ * 2, 10ms);
      return false;
    }
    pollfd request{child_.output, POLLIN, 0};
    if (::poll(&request, 1, static_cast<int>(patience.count())) <= 0) return false;
    std::array<char, 65536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
    const auto count = ::read(child_.output, buffer.data(), buffer.size());
    is_closed_ = count == 0;
    if (count <= 0) return false;
    const std::size_t room = is_flooded() ? 0 : command_.output_limit - received_;
    const std::string_view piece(buffer.data(), std::min(static_cast<std::size_t>(count), room));
    received_ += static_cast<std::size_t>(count);
    if (command_.on_output) {
      command_.on_output(piece);
    } else {
      finished_.output += piece;
    }
    return true;
  }

  Child child_;
  const Command& command_;
  WatchedGroup group_;
  Finished finished_;
  std::size_t received_ = 0;
  bool is_closed_ = false;
  std::chrono::microseconds pause_{50};
};

Finished supervise(const Command& command, const std::function<Child()>& spawn) {
  if (pending_interrupt() != 0) return {How::kNotStarted, 0, "interrupted"};
  prepare_for_children();
  Child child;
  try {
    child = spawn();
  } catch (const std::system_error& error) {
    return {How::kNotStarted, 0, error.code().message()};
  }
  return Supervisor(child, command).finish();
}

}  // namespace

std::string Finished::ending() const {
  switch (how) {
    case How::kExited:
      return fmt::format("exited with status {}", code);
    case How::kSignalled:
      return fmt::format("was ended by signal {} ({})", code, ::strsignal(code));
    case How::kTimedOut:
      return "timed out and was stopped";
    case How::kTooMuchOutput:
      return "printed too much output and was stopped";
    case How::kNotStarted:
      break;
  }
  return "could not be started: " + output;
}

Finished run_command(const Command& command) {
  return supervise(command, [&] { return spawn_program(command.words, command.environment); });
}

Finished run_apart(const std::function<std::string()>& work, std::chrono::milliseconds deadline) {
  return supervise({{}, deadline}, [&] { return spawn_copy(work); });
}

Finished ask_command(Host& host, const Command& command) {
  std::string question = "run";
  for (const auto& word : command.words) question += " " + percent_encode(word, " \t\n");
  const Fact& fact = host.ask(question, [&](const Machine& machine) {
    Finished finished{How::kNotStarted, 0, "no process is started under --root"};
    if (!machine.is_rooted()) finished = run_command(command);
    return Fact{std::string(kHowWords.at(static_cast<std::size_t>(finished.how))),
                std::to_string(finished.code), std::move(finished.output)};
  });
  for (std::size_t how = 0; fact.size() == 3 && how < kHowWords.size(); ++how) {
    if (fact[0] != kHowWords.at(how)) continue;
    return {static_cast<How>(how), static_cast<int>(leading_number(fact[1]).value_or(0)), fact[2]};
  }
  return {How::kNotStarted, 0, "the capture does not hold its output"};
}

}  // namespace clusterdetect
