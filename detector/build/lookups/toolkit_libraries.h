#pragma once

#include "build/lookups/targets.h"

namespace clusterdetect {

// Shows the linker the chosen toolkit's directory where a target names one of its libraries, such
// as `cuda`, and the link would otherwise fail.
void arrange_toolkit_libraries(Project& project, const Targets& targets);

// A CMake regular expression for a list of link items that has such a name.
std::string toolkit_names_pattern();

}  // namespace clusterdetect
