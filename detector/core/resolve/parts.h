// What belongs to an install beside its main library.
#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// Verifies the package's further libraries, and adds them to the link. It may refuse.
void add_further_libraries(Finder& finder, const Package& package, Install& install);

// Refuses a component that cannot be linked beside the install, or adds what linking it takes.
void check_component_link(Finder& finder, Install& install, Install& part);

// Verifies and adds the components that the requirement names. The others cost nothing.
void add_components(Finder& finder, const Package& package, const Requirement& requirement,
                    Install& install);

// Adds the headers and libraries of the packages that it requires. It may refuse.
void add_required_packages(Finder& finder, const Package& package, Install& install);

}  // namespace clusterdetect
