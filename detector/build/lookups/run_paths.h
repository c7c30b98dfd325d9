// Makes the answers win when a program is loaded, in the build tree and after installing.
#pragma once

#include "build/lookups/linking.h"

namespace clusterdetect {

// Adds notes on what that takes to the project's lookups.
void arrange_run_paths(Project& project, Targets& targets, const LinkedLookups& linked);

}  // namespace clusterdetect
