#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "node/cluster/comparison.h"
#include "report/run_status.h"

namespace clusterdetect {

// It fits a screen, unless it `shows_all`.
std::string comparison_text(const Comparison& comparison, bool shows_all);
nlohmann::ordered_json comparison_json(const Comparison& comparison);

struct ComparisonOptions {
  bool prints_json = false;
  bool shows_all = false;
};

RunStatus print_comparison(const Comparison& comparison, const ComparisonOptions& options);

}  // namespace clusterdetect
