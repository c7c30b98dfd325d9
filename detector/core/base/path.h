// Paths as text. Nothing here touches a file system.
#pragma once

#include <string>
#include <string_view>

#include "core/base/text.h"

namespace clusterdetect {

std::string join_path(std::string_view directory, std::string_view name);
std::string parent_of(std::string_view path);
std::string name_of(std::string_view path);
// True if `path` is `directory` or lies below it. Nothing lies in an empty directory name.
bool is_within(std::string_view path, std::string_view directory);
// Drops doubled and trailing slashes and "." parts. ".." stays: only links tell what it means.
std::string tidy_path(std::string_view path);
// The parts between slashes, blanks kept.
Strings path_parts(std::string_view path);

}  // namespace clusterdetect
