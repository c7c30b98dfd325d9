// Chooses a toolkit, and holds the libraries that are built on it to the same CUDA.
#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// For the strategies of such libraries: refuses an install that was built for another major release
// than the toolkit or torch has. `built_for` may be empty.
void check_cuda_major(Finder& finder, const Package& package, Install& install,
                      const std::string& built_for);

// Their headers include the CUDA runtime's. It refuses an install for which those cannot be found.
void add_cuda_headers(Finder& finder, const Package& package, Install& install);

// CUDA 12 has a wheel for each part. Gives the include directories of those that a runtime's needs.
Strings companion_wheel_headers(Host& host, const std::string& include_dir);

// The copy of a library that torch loads. Empty if it loads none.
std::string loaded_by_torch(Finder& finder, const InstalledTorch& torch, const Package& package);

// Makes a package look in the toolkits, and first of all beside the copy that torch loads.
void follow_cuda_and_torch(Package& package);

}  // namespace clusterdetect
