#pragma once

#include "core/search/inputs.h"

namespace clusterdetect {

// Asks the compiler that CXX or -D names for its target, sysroot and library directories, and
// gives them as the variables that a configure would have had.
Variables ask_compiler(const Inputs& inputs);

}  // namespace clusterdetect
