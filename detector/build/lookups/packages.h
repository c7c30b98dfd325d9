// The questions that are about a whole package at once.
#pragma once

#include "build/lookups/project.h"

namespace clusterdetect {

// Before pkg-config runs for one of our modules.
void answer_pkg_config(Project& project);
// Before find_package() searches for a Config file, or runs CMake's own module.
void answer_find_package(Project& project);

}  // namespace clusterdetect
