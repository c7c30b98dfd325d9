// What the build's own compiler and linker flags mean for detection.
#pragma once

#include "core/base/text.h"

namespace clusterdetect {

struct LinkFlags {
  Strings run_path;                // -rpath
  Strings link_path;               // -rpath-link
  bool inherits_run_path = false;  // --disable-new-dtags: the run path is an RPATH
  // A shared library's undefined symbols are no error, by a flag or by the choice of linker.
  bool allows_undefined = false;
  bool is_static = false;
  bool uses_libcxx = false;
};

// `command` is a compiler and its flags.
LinkFlags read_link_flags(const Strings& command);

// What reaches the linker through -Wl, -Xlinker and CMake's LINKER: prefix, a word at a time.
Strings linker_arguments(const Strings& command);

// Only those of the flags that detection reads. Others may hold secrets, as in -DLICENSE_KEY=...
Strings flags_for_detection(const Strings& flags);

}  // namespace clusterdetect
