#pragma once

#include <string>

#include "core/host/host.h"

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
  std::string file;  // where the origin names one
  // The toolchain must not take from here. We look only to say so.
  bool outside_sysroot = false;
};

// The prefix that an include, lib or bin directory belongs to; otherwise the directory itself.
std::string prefix_of(const std::string& directory);
// /usr, /usr/local or /: what every machine has, and no setting chooses.
bool is_system_prefix(const std::string& prefix);
// A prefix's usual library directories, best first. Only those that exist.
Strings library_dirs_of(Host& host, const std::string& prefix, const std::string& multiarch);

// The place that a user's path means, be it a prefix, one of its directories or a file.
Place place_at(Host& host, const std::string& path, const std::string& origin, Tier tier);

}  // namespace clusterdetect
