#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

// The table for people: a heading, then a few lines for each package.
Strings summary_lines(const Report& report, bool colour);
std::string summary_heading(const Report& report);
Strings package_lines(const Report& report, const Outcome& outcome, bool colour);
// The switches and the notes.
Strings closing_lines(const Report& report);
// Names the variables that are absent from the environment, and still count.
std::string remembered_line(const Strings& names);

// "static; tcp, ibverbs"
std::string describe_install(const Install& install);

// What was rejected, why, and the fix, over several lines.
std::string explain_refusal(const Outcome& outcome, const Refusal& refusal);

}  // namespace clusterdetect
