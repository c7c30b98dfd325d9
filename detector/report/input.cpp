#include "report/input.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/base/error.h"

namespace clusterdetect {

std::string read_user_file(const std::string& path, std::size_t limit_in_megabytes, Pipes pipes) {
  const auto unreadable = [&](const char* cause) {
    return InputError(fmt::format("cannot read {}: {}", path, cause));
  };
  const auto check_size = [&](std::size_t size) {
    if (size <= limit_in_megabytes << 20U) return;
    throw InputError(fmt::format("{} is larger than {} MB, the limit", path, limit_in_megabytes));
  };
  // Look before opening, which blocks on a FIFO that has no writer.
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) throw unreadable(std::strerror(errno));
  if (pipes == Pipes::kRefused && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
    throw unreadable("it is not a regular file");
  if (S_ISREG(status.st_mode)) check_size(static_cast<std::size_t>(status.st_size));

  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rbe"),
                                                             std::fclose);
  if (!file) throw unreadable(std::strerror(errno));
  std::string text;
  std::array<char, 65536> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (std::feof(file.get()) == 0) {
    text.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (std::ferror(file.get()) != 0) throw unreadable(std::strerror(errno));
    check_size(text.size());
  }
  return text;
}

}  // namespace clusterdetect
