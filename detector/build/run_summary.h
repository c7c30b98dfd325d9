#pragma once

#include "core/policy/report.h"
#include "report/session.h"

namespace clusterdetect {

// The last lines of `detect run`, from what the stand-in has logged since the log had `log_size`
// bytes. It also drops from the log the commands that later ones have replaced.
Strings summarize_run(const Session& session, const Report& report,
                      const std::string& plan_directory, std::uint64_t log_size, bool has_failed);

}  // namespace clusterdetect
