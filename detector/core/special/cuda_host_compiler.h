#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// Refuses a toolkit whose nvcc would stop at the host compiler, and names one that it accepts.
void check_host_compiler(Finder& finder, Install& toolkit);

// The variables that it reads.
Strings host_compiler_input_names();

}  // namespace clusterdetect
