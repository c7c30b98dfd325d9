#pragma once

#include "cli/command.h"

namespace clusterdetect {

// Prints a report's warnings and errors as remarks, and gives the exit status that it calls for.
inline int announce(const Report& report) {
  return exit_code(print_problems(report));
}

}  // namespace clusterdetect
