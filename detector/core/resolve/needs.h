#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// Refuses an install that the toolchain cannot link: a need that does not resolve, a symbol
// version that nothing provides, an archive that is not position-independent. Adds to its target
// what linking takes.
void check_needs(Finder& finder, const Package& package, Install& install);

// Adds a further library that a static install must be linked with, or refuses the install.
void link_with(Finder& finder, Install& install, const std::string& name);
// The same for another of our packages.
void link_with_package(Finder& finder, Install& install, const std::string& name);
// A library as for -l: beside the install, in an active environment, or where the compiler looks.
std::string find_plain_library(Finder& finder, const Install& install, const std::string& name);

}  // namespace clusterdetect
