#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// Models the link and the start of a program that uses the install's library and its
// `link_libraries`. Adds to the install what that takes, or refuses it. `wanted` names the symbols
// that the program takes from archives.
void check_link(Finder& finder, const Strings& wanted, Install& install);

}  // namespace clusterdetect
