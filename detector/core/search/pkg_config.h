#pragma once

#include <string>

#include "core/host/host.h"

namespace clusterdetect {

// What a .pc file says of its own package. Requires: is not followed.
struct PkgConfig {
  std::string version;
  std::string prefix;
  Strings include_dirs;  // from -I, then the variable includedir
  Strings library_dirs;  // from -L, then the variable libdir
  Strings libraries;     // from -l, those for static linking too
  Strings link_words;    // Libs and Libs.private
  Strings required;      // the names in Requires and Requires.private
};

PkgConfig parse_pkg_config(std::string_view text, const std::string& directory);

// All empty if there is no such file.
PkgConfig read_pkg_config(Host& host, const std::string& directory, const std::string& name);

// Replaces each ${name}. Gives nothing if the text grows past 64 KB.
std::string expand_variables(std::string_view text, const Variables& variables,
                             std::string_view for_unknown = {});
// The values of an option such as -I among compiler arguments, joined to it or not.
Strings flag_values(const Strings& words, std::string_view flag);

}  // namespace clusterdetect
