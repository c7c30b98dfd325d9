#pragma once

#include "build/compiler/plan.h"
#include "core/policy/report.h"

namespace clusterdetect {

// What the stand-in must know of the target and of each package. A view is named below `views`.
Plan plan_packages(Host& host, const Report& report, const std::string& views);

// By file name, the .pc files that lead to a package's view and libraries.
Variables pc_files_for(Host& host, const Report& report, const Outcome& outcome,
                       const PlannedPackage& planned);

}  // namespace clusterdetect
