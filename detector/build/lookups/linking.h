// Makes the answers win on the link line.
#pragma once

#include "build/lookups/targets.h"

namespace clusterdetect {

// What one target links, as positions in the project's list of lookups.
struct Linked {
  std::set<std::size_t> lookups;  // on its link line, directly or through other targets
  // Those that only the project's shared libraries link, which load with the target all the same.
  std::set<std::size_t> below;
  // Those whose header it was given while no target links the library, as for dlopen().
  std::set<std::size_t> opened;
};
using LinkedLookups = std::map<const Target*, Linked>;

// Answers the bare names of our libraries, notes those that are named by path, and adds to the link
// lines what each answer needs.
LinkedLookups arrange_links(Project& project, Targets& targets);

// True if we see to it that the lookup's copy links and loads. A copy of the project's own choosing
// is its own affair, and so is one that CMake's own module finds unaided.
bool is_ours_to_arrange(Project& project, const Lookup& lookup);

}  // namespace clusterdetect
