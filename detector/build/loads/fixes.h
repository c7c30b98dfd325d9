#pragma once

#include "build/loads/loading.h"

namespace clusterdetect {

// Adds what to do about the faults. A setting is proposed only if a prediction with it is better.
void add_fixes(const Inputs& inputs, Loading& loading);

}  // namespace clusterdetect
