#pragma once

#include <string>

namespace clusterdetect {

// The whole of a file or pipe that the user named. Throws InputError, also past `limit` bytes.
std::string read_user_file(const std::string& path, std::size_t limit);

}  // namespace clusterdetect
