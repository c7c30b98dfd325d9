// The documented cache entries, such as NCCL_LIBRARY, as defaults.
#pragma once

#include "build/lookups/project.h"

namespace clusterdetect {

// The project reads an entry that has no value. It gets one, unless it has a way of its own to
// come by the package: then the empty entry means "not yet", or "not wanted".
void answer_entry(Project& project);

// At the end of the configure: fills the entries that are still absent, from the copies in use.
void write_default_entries(Project& project);

}  // namespace clusterdetect
