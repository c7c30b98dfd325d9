#pragma once

#include "decide/report.h"
#include "packages/finder.h"

namespace clusterdetect {

// Adds what may still go wrong with the chosen installs taken together, and the run-time
// directories.
void add_cautions(Finder& finder, Report& report);

}  // namespace clusterdetect
