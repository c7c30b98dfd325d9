#pragma once

#include "core/base/text.h"

namespace clusterdetect {

// "a, b and 3 more".
std::string some_of(const Strings& items, std::size_t most = 4, std::string_view separator = ", ");

}  // namespace clusterdetect
