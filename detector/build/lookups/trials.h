// check_include_file() and its kin build a small project of their own: a trial.
#pragma once

#include "build/lookups/targets.h"

namespace clusterdetect {

// Makes a lookup of each header of ours that the trial's sources include. True if there is any.
bool add_included_headers(Project& project, const Targets& targets);

}  // namespace clusterdetect
