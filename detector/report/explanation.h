#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

// Every place tried for a package, in order, with its verdict.
std::string explain_search(const Report& report, const Outcome& outcome, bool colour);

}  // namespace clusterdetect
