// Takes back an answer that the end of the configure shows cannot win without harm. The project
// then has the copy that it found by itself.
#pragma once

#include "build/lookups/linking.h"

namespace clusterdetect {

void yield_where_needed(Project& project, const Targets& targets, const LinkedLookups& linked);

}  // namespace clusterdetect
