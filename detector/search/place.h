#pragma once

#include <string>

#include "host/machine.h"

namespace clusterdetect {

// The steps of the search order.
enum class Tier { kPin, kHint, kPrefixPath, kEnvironment, kModule, kToolkit, kSystem };

// Somewhere to look for a package, and why.
struct Place {
  std::string prefix;
  std::string origin;
  Tier tier = Tier::kSystem;
  // Directories that the origin itself names. They are tried before the prefix's usual ones.
  Strings include_dirs;
  Strings library_dirs;
  std::string program_dir;
  // The toolchain must not take from here. We look only to say so.
  bool outside_sysroot = false;
};

}  // namespace clusterdetect
