#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

// Writes a report's bundle (bundle.h) and gives the paths written. Files of ours that it no
// longer has are removed. If any file in the way is not ours, nothing is written: InputError.
Strings write_bundle(const Report& report, const std::string& directory);

}  // namespace clusterdetect
