#pragma once

#include "core/policy/report.h"
#include "core/resolve/finder.h"

namespace clusterdetect {

// Adds a warning or a note where another copy's header may be read, or another copy will load.
void warn_of_rivals(Finder& finder, Report& report);

// The directories that a program's run path needs for this install.
Strings runtime_dirs_of(Finder& finder, const Install& install);

// Adds what else may still go wrong with the chosen installs taken together, and the run-time
// directories.
void add_cautions(Finder& finder, Report& report);

}  // namespace clusterdetect
