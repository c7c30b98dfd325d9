#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// Refuses an install whose paths CMake cannot carry, or whose library is not whole, is for another
// machine, or is not this package. Sets `binary`, `is_static` and `include_last`.
void check_soundness(Finder& finder, const Package& package, Install& install);

// The part of that which concerns `install.library` alone.
void check_library_file(Finder& finder, Install& install);

// The library, and the inputs that it names if it is a linker script.
Strings files_behind(Finder& finder, const std::string& library);

// For a path that permissions hide; names the directory or file that does it.
void refuse_as_closed(Host& host, std::string path, Install& install);

// Why CMake cannot carry a path; empty if it can.
std::string path_hazard(const std::string& path, bool goes_in_run_path);

// Refuses if both are known and differ in the parts that both have. Sets the install's version.
void agree_on_version(const Package& package, Install& install, const std::string& of_header,
                      const std::string& of_library);

}  // namespace clusterdetect
