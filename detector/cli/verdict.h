#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

// Prints a report's warnings and errors as remarks, and gives the exit status that it calls for.
int announce(const Report& report);

}  // namespace clusterdetect
