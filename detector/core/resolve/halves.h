#pragma once

#include "core/model/outcome.h"

namespace clusterdetect {

// Some package managers keep an install's headers and libraries under two prefixes. If the last
// place that was tried has one half, and the same setting or its twin named the other, this gives
// them as one install.
std::optional<Install> join_halves(const Outcome& outcome);

}  // namespace clusterdetect
