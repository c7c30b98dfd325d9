#pragma once

#include "build/loads/loading.h"

namespace clusterdetect {

// All that `detect loads` says of a file, as the user typed its name.
Loading examine_loading(const Inputs& inputs, const std::string& typed);

}  // namespace clusterdetect
