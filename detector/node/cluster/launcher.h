// Running the site's own launcher with our command line appended.
#pragma once

#include <functional>
#include <string>

#include "node/cluster/responses.h"
#include "process/run.h"

namespace clusterdetect {

struct LaunchPlan {
  Command command;
  ExpectedNodes expected_nodes;
};

// `launcher` is as the user typed it. Throws InputError if it names no program.
LaunchPlan plan_launch(Host& host, Strings launcher, const Strings& node_command);

struct LaunchTimeouts {
  std::chrono::milliseconds first_response{};  // until any node is heard of; the job may be queued
  std::chrono::milliseconds later{};           // between signs of life
};

// Feeds the launcher's output to `reader`. Says how it ended, if not well.
std::string run_launcher(Command command, const LaunchTimeouts& timeouts, StreamReader& reader,
                         const std::function<void()>& on_progress);

}  // namespace clusterdetect
