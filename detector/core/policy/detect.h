#pragma once

#include "core/policy/report.h"
#include "core/resolve/finder.h"

namespace clusterdetect {

// The whole of detection. Throws InputError for a switch, profile or requirement that is mistyped.
Report detect(const Inputs& inputs, Depth depth);

// The CMake variables that detection reads.
Strings input_names();
// The environment variables that a build tree remembers.
Strings environment_names();

}  // namespace clusterdetect
