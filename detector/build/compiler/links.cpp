#include "build/compiler/links.h"

#include <filesystem>

#include "core/base/path.h"

namespace clusterdetect {

void link_once(const std::string& target, const std::string& link) {
  std::error_code error;
  std::filesystem::create_symlink(target, link, error);
  if (error == std::errc::no_such_file_or_directory) {
    std::filesystem::create_directories(parent_of(link), error);
    if (!error) std::filesystem::create_symlink(target, link, error);
  }
  if (error && error != std::errc::file_exists)
    throw std::system_error(error, "cannot create " + link);
}

}  // namespace clusterdetect
