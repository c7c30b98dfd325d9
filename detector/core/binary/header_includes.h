#pragma once

#include "core/host/host.h"

namespace clusterdetect {

// What the text includes under no condition but its include guard. Each name keeps its opening
// quotation mark or angle bracket.
Strings parse_includes(std::string_view text);

// The same for the first 64 KB of a file.
const Strings& read_includes(Host& host, const std::string& header);

}  // namespace clusterdetect
