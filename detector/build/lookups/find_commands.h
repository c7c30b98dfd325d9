#pragma once

#include "build/lookups/project.h"

namespace clusterdetect {

// Answers a call of find_path(), find_file() or find_library().
void answer_find_command(Project& project);

}  // namespace clusterdetect
