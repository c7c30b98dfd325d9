#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

// How a command went, from best to worst.
enum class RunStatus { kSucceeded, kFailed, kBadInput };

// Prints a report's warnings and errors as remarks.
RunStatus print_problems(const Report& report);

}  // namespace clusterdetect
