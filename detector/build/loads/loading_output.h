#pragma once

#include "build/loads/loading.h"

namespace clusterdetect {

std::string loading_text(const Loading& loading);
std::string loading_json(const Loading& loading);
// The faults in words, with no more than a few symbols for each file.
Strings loading_errors(const Loading& loading);

}  // namespace clusterdetect
