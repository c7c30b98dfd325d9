#pragma once

#include "build/lookups/linking.h"

namespace clusterdetect {

// Says what the project got and why, and holds that to ClusterDetect_REQUIRE.
void report_usage(Project& project, const LinkedLookups& linked);

}  // namespace clusterdetect
