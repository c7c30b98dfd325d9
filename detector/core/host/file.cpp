#include "core/host/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/host/watchdog.h"

namespace clusterdetect {

File::File(const std::string& local_path)
    : descriptor_(::open(local_path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) {
  struct stat status {};
  if (descriptor_ < 0 || ::fstat(descriptor_, &status) != 0) {
    error_ = errno;
  } else if (!S_ISREG(status.st_mode)) {
    error_ = S_ISDIR(status.st_mode) ? EISDIR : ENODEV;
  } else {
    size_ = static_cast<std::uint64_t>(status.st_size);
  }
  heartbeat::progress();
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::string File::read_directly(std::uint64_t offset, std::uint64_t length) const {
  std::string bytes(std::min(length, size_ - offset), '\0');
  const auto count = ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  heartbeat::progress();
  bytes.resize(count > 0 ? static_cast<std::size_t>(count) : 0);
  return bytes;
}

std::string File::read(std::uint64_t offset, std::uint64_t length) {
  // Small reads come in clusters, and on a cluster file system each call is a round trip.
  // The start of a library holds its headers and often its symbols, so it is kept apart.
  constexpr std::uint64_t kHead = 16384, kWindow = 4096;
  if (offset >= size_) return {};
  length = std::min(length, size_ - offset);
  if (offset + length <= kHead) {
    if (head_.empty()) head_ = read_directly(0, kHead);
    return offset < head_.size() ? head_.substr(offset, length) : "";
  }
  if (length > kWindow) return read_directly(offset, length);
  if (offset < window_start_ || offset + length > window_start_ + window_.size()) {
    window_start_ = offset;
    window_ = read_directly(offset, kWindow);
  }
  return window_.substr(offset - window_start_, length);
}

std::string File::read_to_end(std::size_t limit) {
  std::string text;
  std::array<char, 16384> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (error_ == 0 && text.size() < limit) {
    const auto count =
        ::read(descriptor_, chunk.data(), std::min(chunk.size(), limit - text.size()));
    if (count < 0) error_ = errno;
    if (count <= 0) break;
    text.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return text;
}

}  // namespace clusterdetect
