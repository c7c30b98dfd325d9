// Decides what each lookup gets, so that what belongs together comes from one install.
#pragma once

#include "build/lookups/project.h"

namespace clusterdetect {

// Takes a lookup whose question and own result are filled in, and adds it to the project's. It
// may change the answers of earlier ones, whose variables the reply then corrects. Gives nothing if
// the lookup turns out to be none of our business.
std::optional<std::size_t> add_lookup(Project& project, Lookup lookup);

// Gives the package's lookups their own results back. False, with nothing changed, if no answer
// replaced a usable copy, or if the user has selected the detected one.
bool withdraw_answers(Project& project, const Package& package, const std::string& cause);

// The install that the lookup's own file belongs to, usable or not.
Install examine_own_result(Project& project, const Lookup& lookup);

// The file of an install that a lookup asks for. Empty if it has none.
std::string file_for(Project& project, const Lookup& lookup, const Install& install);

// The include directory to give to the project for an install: a view, unless its own is harmless.
std::string include_dir_for(Project& project, const Package& package, const Install& install,
                            const std::string& replaces = {});

}  // namespace clusterdetect
