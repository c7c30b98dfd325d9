#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// The Config file that an install ships for find_package().
struct ConfigFile {
  std::string directory;  // empty if there is none, or if it describes files that are elsewhere
  bool defines_plain_targets = false;  // such as `gloo`, which a project may want for itself
};

ConfigFile find_config_file(Host& host, const Package& package, const Install& install);

// True if CMake's own find commands search the install's prefix too.
bool is_searched_by_cmake(const Inputs& inputs, const Install& install);

}  // namespace clusterdetect
