#pragma once

#include "core/policy/report.h"
#include "core/resolve/finder.h"

namespace clusterdetect {

// Adds what may still go wrong with the chosen installs taken together, and the run-time
// directories.
void add_cautions(Finder& finder, Report& report);

}  // namespace clusterdetect
