#pragma once

#include "build/lookups/targets.h"

namespace clusterdetect {

// True if `-l<name>` would find a file in the directory.
bool has_library(Host& host, const std::string& directory, const std::string& name);

// The bare names on a target's link line that the linker would not find.
Strings unfound_names(Project& project, const Targets& targets, const Target& target);

}  // namespace clusterdetect
