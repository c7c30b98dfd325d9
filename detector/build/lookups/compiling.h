// Makes the answers win on the compile line.
#pragma once

#include "build/lookups/linking.h"

namespace clusterdetect {

// Puts each copy's headers first for the targets that may include them, and keeps views out of what
// the project installs.
void arrange_includes(Project& project, Targets& targets, const LinkedLookups& linked);

struct IncludeDir {
  std::string path;
  bool is_system = false;  // known to come after every -I
};

// Every directory that may be on the target's include path.
std::vector<IncludeDir> include_path_of(Project& project, const Target& target);

// The package's header, if the target's include path has one in the project's own tree.
std::string own_header_of(Project& project, const Target& target, const Package& package);

}  // namespace clusterdetect
