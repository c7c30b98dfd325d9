// From a place to the installs in it. Only names are looked at; soundness.h reads the files.
#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

std::vector<Install> locate_in_place(Finder& finder, const Package& package, const Place& place);

// Pairs the first header among `include_dirs` with each library among `library_dirs`.
// A half that is alone gives one refused install, and nothing at all gives none.
std::vector<Install> pair_up(Finder& finder, const Package& package, const Place& place,
                             const Strings& include_dirs, const Strings& library_dirs);

// The place's own directories, then the usual ones of its prefix.
Strings include_dirs_in(Finder& finder, const Place& place);
Strings library_dirs_in(Finder& finder, const Place& place);

// An empty install that knows where it was looked for.
Install install_at(const Place& place);

}  // namespace clusterdetect
