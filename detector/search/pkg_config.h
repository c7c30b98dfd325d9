#pragma once

#include <string>

#include "host/machine.h"

namespace clusterdetect {

// What a .pc file says of its own package. Requires: is not followed.
struct PkgConfig {
  std::string version;
  std::string prefix;
  Strings include_dirs;  // from -I, then the variable includedir
  Strings library_dirs;  // from -L, then the variable libdir
};

PkgConfig parse_pkg_config(std::string_view text, const std::string& directory);

// Replaces each ${name}. Gives nothing if the text grows past 64 KB.
std::string expand_variables(std::string_view text, const Variables& variables,
                             std::string_view for_unknown = {});
// The values of an option such as -I among compiler arguments, joined to it or not.
Strings flag_values(const Strings& words, std::string_view flag);

}  // namespace clusterdetect
