// Makes the answers win on the link line.
#pragma once

#include "build/lookups/targets.h"

namespace clusterdetect {

// For each target, the lookups whose libraries it links, directly or through other targets. They
// are positions in the project's list.
using LinkedLookups = std::map<const Target*, std::set<std::size_t>>;

// Answers the bare names of our libraries, notes those that are named by path, and adds to the link
// lines what each answer needs.
LinkedLookups arrange_links(Project& project, Targets& targets);

// True if we see to it that the lookup's copy links and loads. A copy of the project's own choosing
// is its own affair, and so is one that CMake's own module finds unaided.
bool is_ours_to_arrange(Project& project, const Lookup& lookup);

}  // namespace clusterdetect
