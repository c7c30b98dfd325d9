// What a project's Makefiles say, as far as that can be told without running make.
#pragma once

#include "core/host/host.h"

namespace clusterdetect {

// The lines of the Makefiles at the top of the working directory, and one level below.
Strings lines_of_makefiles(Host& host);

// The same for the Makefiles and their templates beside a configure script, two levels down.
Strings lines_of_makefile_templates(Host& host, const std::string& directory);

// True if one line has both nvcc and LDFLAGS, also through other variables.
bool passes_ldflags_to_nvcc(const Strings& lines);

}  // namespace clusterdetect
