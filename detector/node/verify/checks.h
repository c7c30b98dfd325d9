#pragma once

#include "core/model/catalog.h"

#include "node/framework/check.h"
#include "node/verify/test_project.h"

namespace clusterdetect {

struct MpiJob {
  unsigned ranks = 2;
  Strings launcher;  // a program and its options; empty for the chosen one
};

// Every check of `verify`. They refer to `project`.
Checks verify_checks(TestProject& project, const MpiJob& job);

Verdict verify_mpi(TestProject& project, Gatherer& gatherer, const MpiJob& job);

// The name of the program that shows which copy of a package loads.
std::string described_program(const Package& package);

}  // namespace clusterdetect
