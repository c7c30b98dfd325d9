#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// The toolkits to try, best first: the selected one alone, or else all, with those in front that
// fit torch or the environment's libraries.
std::vector<CudaToolkit> toolkits_in_order(Finder& finder);

}  // namespace clusterdetect
