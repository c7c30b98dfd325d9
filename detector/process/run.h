#pragma once

#include <chrono>
#include <string>

#include "base/text.h"
#include "host/host.h"

namespace clusterdetect {

struct Command {
  Strings words;  // the program's full path, then its arguments; no shell is involved
  std::chrono::milliseconds deadline{30'000};
  std::size_t output_limit = std::size_t{4} << 20;
};

struct Finished {
  enum class How { kExited, kSignalled, kTimedOut, kTooMuchOutput, kNotStarted };
  How how = How::kNotStarted;
  int code = 0;        // the exit status or the signal
  std::string output;  // stdout and stderr together; for kNotStarted, why

  [[nodiscard]] bool succeeded() const { return how == How::kExited && code == 0; }
};

// Runs with LC_ALL=C and no input, in a process group of its own that ends with the call.
Finished run_command(const Command& command);

// The same as a question to the host, so that captures hold it. Starts nothing under --root.
Finished ask_command(Host& host, const Command& command);

}  // namespace clusterdetect
