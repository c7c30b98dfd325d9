// The options that `doctor`, `verify`, `cluster` and `compare` share.
#pragma once

#include "cli/command.h"
#include "node/cluster/comparison_report.h"
#include "node/framework/runner.h"

namespace clusterdetect {

// --only, --skip, --config and --timeout.
void add_selection_options(CLI::App& app, CheckOptions& options);
// Those, and all that concern the output.
void add_check_options(CLI::App& app, CheckOptions& options);
void add_comparison_options(CLI::App& app, ComparisonOptions& options);

}  // namespace clusterdetect
