#include "cli/verdict.h"

#include "cli/command.h"
#include "report/output.h"

namespace clusterdetect {

int announce(const Report& report) {
  for (const auto& warning : report.warnings) print_remark("warning: " + warning);
  for (const auto* errors : {&report.bad_inputs, &report.unmet}) {
    for (const auto& error : *errors)
      print_remark("error: " + replace_all(error, "\n", "\n        "));
  }
  if (!report.bad_inputs.empty()) return kExitBadInput;
  return report.unmet.empty() ? kExitDone : kExitFailed;
}

}  // namespace clusterdetect
