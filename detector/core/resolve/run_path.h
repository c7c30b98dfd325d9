#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// True if programs are not meant for this machine: in a cross build, or with a sysroot's own copy.
bool runs_elsewhere(Finder& finder, const Install& install);

// A run path in the build's own flags comes before CMake's. If it leads to other copies of
// `libraries`, this has the compiler driver put their directories in front, or warns that it
// cannot.
void put_run_path_first(Finder& finder, const Strings& libraries, Install& install);

// Text as one word of a GCC spec file or a Clang configuration file.
std::string driver_word(const std::string& text);

// A file that makes a compiler driver begin the run path. Options cannot, since they follow the
// build's flags. Its text is `start`, a word for each directory, and `end`.
struct DriverFile {
  std::string path;
  std::string option;
  std::string start;
  std::string end;
  std::string (*words_for)(const std::string& directory) = nullptr;
};
// Nothing outside a build tree, or for a compiler that has no such file.
std::optional<DriverFile> driver_file_for(const Inputs& inputs);

// The C++ run-time libraries that a copy needs in place of the compiler's.
Strings own_runtime_of(const Install& copy);

}  // namespace clusterdetect
