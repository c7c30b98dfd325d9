// The further libraries that go on a link line.
#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// An archive does not say what it needs, so this takes it from its .pc file and the catalog.
void add_static_needs(Finder& finder, const Package& package, Install& install);
// Refuses an archive that is not position-independent enough for the build.
void check_position(Finder& finder, Install& install);

// Adds a library, named as for -l, or notes it among the install's `absent_libraries`.
void link_with(Finder& finder, Install& install, const std::string& name,
               const Strings& first_dirs = {});
// The same for another of our packages.
void link_with_package(Finder& finder, Install& install, const std::string& name);
// Adds another install's library, and all that follows it on a link line.
void link_with_install(const Install& other, Install& install);

// A library as for -l: beside the install, in an active environment, or where the compiler looks.
std::string find_plain_library(Finder& finder, const Install& install, const std::string& name,
                               const Strings& first_dirs = {});
// Where a library's companions may be, beside its own directory and the system's.
Strings companion_dirs(Finder& finder);
// The toolkit's stand-in for a driver's library. Empty if there is none.
std::string find_driver_stub(Finder& finder, const Install& install, const Loaded& need);

}  // namespace clusterdetect
