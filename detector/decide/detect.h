#pragma once

#include "decide/report.h"
#include "search/inputs.h"

namespace clusterdetect {

enum class Depth {
  kFirstUsable,  // stop at the winner
  kEveryCopy,    // go on, to list the others; the answer is the same
};

// The whole of detection. Throws InputError for a switch, profile or requirement that is mistyped.
Report detect(const Inputs& inputs, Depth depth);

// The CMake variables that detection reads.
Strings input_names();

}  // namespace clusterdetect
