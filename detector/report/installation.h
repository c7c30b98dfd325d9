#pragma once

#include <string>

namespace clusterdetect {

// Paths of this copy of ClusterDetect. A build tree has the same layout as an install.

// This program.
std::string own_program();
// share/cmake/ClusterDetect, which holds ClusterDetect.cmake. Throws InputError if it is missing.
std::string module_directory();
// The text of a file of the source tree's templates/, such as "verify/mpi.cpp".
std::string read_template(const std::string& name);

}  // namespace clusterdetect
