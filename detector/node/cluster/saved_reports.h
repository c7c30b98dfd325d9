#pragma once

#include "node/cluster/comparison.h"

namespace clusterdetect {

// `paths` are JSON reports, or directories of them. Throws InputError.
Comparison compare_saved_reports(const Strings& paths);

}  // namespace clusterdetect
