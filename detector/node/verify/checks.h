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

// The packages that are verified by their description alone, and the name of the program for one.
std::vector<const Package*> packages_without_program();
std::string described_program(const Package& package);

}  // namespace clusterdetect
