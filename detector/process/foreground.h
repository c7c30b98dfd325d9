#pragma once

#include <functional>

#include "core/base/text.h"

namespace clusterdetect {

// Becomes the command. If it cannot be started, this ends as a shell would.
[[noreturn]] void exec(Strings command);

// Runs a command on our terminal, in our process group, and passes on the signals that are sent to
// us alone. `start` is called in the child, and must exec. Gives the status as wait() does.
int run_in_foreground(const std::function<void()>& start);

// Ends as that command did, with its exit status or by its signal.
[[noreturn]] void end_like(int wait_status);

}  // namespace clusterdetect
