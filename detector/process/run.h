#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "core/base/text.h"
#include "core/host/host.h"

namespace clusterdetect {

struct Command {
  Strings words;  // the program's full path, then its arguments; no shell is involved
  std::chrono::milliseconds deadline{30'000};
  std::size_t output_limit = std::size_t{4} << 20;
  // Between SIGTERM and SIGKILL. A launcher needs it to end ranks that are outside its group.
  std::chrono::milliseconds grace{0};
  Variables environment{};  // on top of ours; an empty value unsets
  // If set, it gets the output as it comes, and none is kept.
  std::function<void(std::string_view)> on_output{};
  // If set, it is asked often, and true counts as the deadline.
  std::function<bool()> is_cancelled{};
};

constexpr std::chrono::seconds kLauncherGrace{3};

struct CommandResult {
  enum class Termination { kExited, kSignalled, kTimedOut, kTooMuchOutput, kNotStarted };
  Termination termination = Termination::kNotStarted;
  int code = 0;        // the exit status or the signal
  std::string output;  // stdout and stderr together; for kNotStarted, why

  [[nodiscard]] bool succeeded() const { return termination == Termination::kExited && code == 0; }
  // To follow the program's name: "exited with status 9".
  [[nodiscard]] std::string ending() const;
};

// Runs with LC_ALL=C and no input, in a process group of its own that ends with the call.
CommandResult run_command(const Command& command);

// For a caller that runs hundreds of commands at once: each takes four file descriptors.
void raise_descriptor_limit();

// The same as a question to the host, so that captures hold it. Starts nothing under --root.
CommandResult ask_command(Host& host, const Command& command);

}  // namespace clusterdetect
