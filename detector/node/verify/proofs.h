#pragma once

#include "node/framework/check.h"
#include "node/verify/workshop.h"

namespace clusterdetect {

struct MpiJob {
  unsigned ranks = 2;
  Strings launcher;  // a program and its options; empty for the chosen one
};

// Every check of `verify`. They refer to `workshop`.
Checks verify_checks(Workshop& workshop, const MpiJob& job);

Verdict prove_mpi(Workshop& workshop, Gatherer& gatherer, const MpiJob& job);

}  // namespace clusterdetect
