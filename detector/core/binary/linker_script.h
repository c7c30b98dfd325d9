#pragma once

#include "core/base/text.h"

namespace clusterdetect {

// The files and -l names in a linker script's INPUT and GROUP commands. Empty for any other text.
Strings linker_script_inputs(std::string_view text);

}  // namespace clusterdetect
