#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// What to type to get a package: for conda where that is in use, else for the distribution.
std::string install_advice(Finder& finder, const Package& package, Reason reason);

}  // namespace clusterdetect
