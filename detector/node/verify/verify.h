#pragma once

#include "node/framework/runner.h"

namespace clusterdetect {

struct VerifyOptions {
  CheckOptions checks;
  unsigned ranks = 2;
  std::string launcher;
};

// Builds and runs a small program against each chosen package, and prints the report.
RunStatus run_verify(const Session& session, const VerifyOptions& options);

}  // namespace clusterdetect
