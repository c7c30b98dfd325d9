#pragma once

#include "cli/command.h"
#include "node/cluster/comparison.h"

namespace clusterdetect {

struct ComparisonOptions {
  bool prints_json = false;
  bool shows_all = false;
};

void add_comparison_options(CLI::App& app, ComparisonOptions& options);
// Gives the exit status.
int print_comparison(const Comparison& comparison, const ComparisonOptions& options);

}  // namespace clusterdetect
