#pragma once

#include "node/cluster/comparison_report.h"
#include "node/framework/runner.h"

namespace clusterdetect {

struct ClusterOptions {
  CheckOptions checks;
  ComparisonOptions comparison;
  Strings launcher;
  std::string output_directory;
  std::string expected;
  std::string program;
};

// Starts `detect` on each node through the launcher, and prints how the nodes differ.
RunStatus run_cluster(const Session& session, const ClusterOptions& options);

}  // namespace clusterdetect
