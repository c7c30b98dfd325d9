#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

struct MissingHeader {
  std::string name;
  std::string included_by;  // a path
};

// The first header that `header` includes unconditionally, directly or not, and that the compiler
// would not find if it were also given `include_dirs`.
std::optional<MissingHeader> find_missing_header(Finder& finder, const std::string& header,
                                                 const Strings& include_dirs);

// What of an include directory is the package's: files and directories, as paths below it.
Strings header_names(Host& host, const Package& package, const std::string& include_dir);

// Refuses an install whose header cannot compile for want of another. It may add an include
// directory of the toolkit that the install lies in.
void check_headers(Finder& finder, const Package& package, Install& install);

}  // namespace clusterdetect
