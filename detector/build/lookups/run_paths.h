// Makes the answers win when a program is loaded, in the build tree and after installing.
#pragma once

#include "build/compiler/bystanders.h"
#include "build/lookups/linking.h"

namespace clusterdetect {

// Adds what the answer to a lookup needs in order to load.
void add_to_run_path(Project& project, const Lookup& lookup, RunPath& run_path);

// The other libraries of a target that the run path would replace.
std::vector<Bystander> bystanders_of(Project& project, const Targets& targets, const Target& target,
                                     const RunPath& run_path);

// Adds notes on what that takes to the project's lookups.
void arrange_run_paths(Project& project, Targets& targets, const LinkedLookups& linked);

}  // namespace clusterdetect
