// To make, a variable from the environment is set, so the Makefile's own `LDFLAGS ?= ...` would be
// lost. `detect run` has make read a file first that takes our variables away, and that gives our
// defaults only to the recipes of a Makefile that has set none.
#pragma once

#include "core/host/host.h"

namespace clusterdetect {

// The text of that file. `flags` are CPPFLAGS and LDFLAGS as we export them, and `defaults` are the
// variables such as NCCL_HOME that the user has not set.
std::string makefile_defaults(Host& host, const Variables& flags, const Variables& defaults);

}  // namespace clusterdetect
