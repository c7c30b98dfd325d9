// A project may take the directory of a result, and expect an unrelated file there: libcudart.so
// beside libnccl.so. Our answer's directory need not have that, so the replaced one stays in use.
#pragma once

#include "build/lookups/targets.h"

namespace clusterdetect {

// Has each later lookup that names the answer's directory try the replaced one as well.
void keep_replaced_directory(Project& project, const Lookup& answered);

// Leads a link to the replaced directory for each library that it would otherwise miss.
void link_neighbours(Project& project, Targets& targets);

}  // namespace clusterdetect
