#include "report/run_status.h"

#include "report/output.h"

namespace clusterdetect {

RunStatus print_problems(const Report& report) {
  for (const auto& warning : report.warnings) print_remark("warning: " + warning);
  for (const auto* errors : {&report.bad_inputs, &report.unmet}) {
    for (const auto& error : *errors)
      print_remark("error: " + replace_all(error, "\n", "\n        "));
  }
  if (!report.bad_inputs.empty()) return RunStatus::kBadInput;
  return report.unmet.empty() ? RunStatus::kSucceeded : RunStatus::kFailed;
}

}  // namespace clusterdetect
