// Hands this process over to a build command.
#pragma once

#include "report/run_status.h"
#include "report/session.h"

namespace clusterdetect {

// Returns only from a dry run, or if detection forbids the build.
RunStatus run_build(const Session& session, const Strings& command,
                    const std::string& state_directory, bool is_dry);

// What the `cmake` does that `detect run` puts on PATH.
[[noreturn]] void run_as_cmake(const Strings& arguments);

}  // namespace clusterdetect
