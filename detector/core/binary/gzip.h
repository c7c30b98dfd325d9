#pragma once

#include <string>
#include <string_view>

namespace clusterdetect {

// The first `length` bytes of what a gzip file holds, as far as its first block has them. Empty if
// it is damaged or no such file. The core cannot link zlib.
std::string gunzip_start(std::string_view file, std::size_t length);

}  // namespace clusterdetect
