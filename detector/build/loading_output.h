// What `detect loads` prints.
#pragma once

#include "build/loading.h"

namespace clusterdetect {

std::string loading_text(const Loading& loading);
std::string loading_json(const Loading& loading);

}  // namespace clusterdetect
