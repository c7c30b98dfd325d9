// Ways of telling a version that several packages share.
#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// The Version of the .pc file beside a library.
std::string pkg_config_version(Host& host, const Package& package, const std::string& library);

// The version of a library file, without its header. Empty if it cannot be told.
std::string version_of_library(Host& host, const Package& package, const std::string& path);

// The same for a header, by the macros that the package names.
std::string version_of_header(Host& host, const Package& package, const std::string& include_dir);

// Sets the version from the package's version macros and .pc file. It may refuse.
void read_described_version(Host& host, const Package& package, Install& install);

}  // namespace clusterdetect
