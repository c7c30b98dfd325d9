// Gives a compiler's or a linker's command line the chosen copies.
#pragma once

#include "build/compiler/command_line.h"
#include "build/compiler/plan.h"

namespace clusterdetect {

struct Edit {
  bool is_changed = false;
  Strings own_headers;  // packages of which the command names a copy of the build's own
  Strings missing;      // packages that it asks for, and that were not found
  Strings substitutes;  // what our run path loads in place of other libraries that it links
};

// Only the line's `arguments` are valid afterwards.
Edit edit_command(const Plan& plan, CommandLine& line);

}  // namespace clusterdetect
