#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// The install behind an MPI compiler wrapper, read from its script or its data file.
std::vector<Install> locate_by_wrapper(Finder& finder, const Package& package, Place place,
                                       const std::string& wrapper);

// The C wrapper that belongs with any of an MPI's programs. Empty for a program of no MPI, such as
// srun.
std::string c_wrapper_of(const Inputs& inputs, const std::string& program);

// The C wrappers in a directory, the default one first. With a suffix, only the one that has it.
Strings c_wrappers_in(Host& host, const std::string& directory, const std::string& suffix);

// Lets a stock find_package(MPI) take this install without asking its wrappers.
void seed_find_mpi(Finder& finder, Install& install);

}  // namespace clusterdetect
