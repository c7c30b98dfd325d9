#pragma once

#include <string>

namespace clusterdetect {

enum class Pipes { kAccepted, kRefused };

// The whole of a file that the user named. Throws InputError, also if it is over the limit.
std::string read_user_file(const std::string& path, std::size_t limit_in_megabytes,
                           Pipes pipes = Pipes::kAccepted);

}  // namespace clusterdetect
