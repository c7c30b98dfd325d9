#include "node/cluster/comparison_report.h"

#include <nlohmann/json.hpp>

#include "report/json.h"
#include "report/output.h"

namespace clusterdetect {

RunStatus print_comparison(const Comparison& comparison, const ComparisonOptions& options) {
  print_result(options.prints_json ? dump_json(comparison_json(comparison))
                                   : comparison_text(comparison, options.shows_all));
  return comparison.is_clean() ? RunStatus::kSucceeded : RunStatus::kFailed;
}

}  // namespace clusterdetect
