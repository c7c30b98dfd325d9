#pragma once

#include "core/base/text.h"

namespace clusterdetect {

// Where one package tends to be. In directory names, {arch} and {multiarch} stand for the target's.
struct SearchHints {
  Strings root_hints;     // variables that name its prefix; the search adds <Pkg>_ROOT
  Strings include_hints;  // these two pair up by position
  Strings library_hints;
  Strings pkg_config_names;
  Strings wheel_dirs;       // below site-packages
  Strings wheel_users;      // CMake packages whose own wheel, if a build uses it, lies beside ours
  Strings toolkit_roots;    // variables that name a toolkit that may hold it
  Strings toolkit_dirs;     // patterns below such a toolkit; the toolkit itself is tried first
  Strings vendor_dirs;      // absolute patterns
  Strings sub_prefixes;     // prefixes that sit inside another
  Strings include_subdirs;  // patterns below an include directory
  Strings library_subdirs;
  Strings build_dirs;               // where a source tree that was named keeps its libraries
  std::string compiler_name_start;  // a compiler so named belongs to the package
  bool path_comes_first = false;    // PATH before Python and conda environments
};

}  // namespace clusterdetect
