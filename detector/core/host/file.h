#pragma once

#include <cstdint>
#include <string>

namespace clusterdetect {

// A regular file, read in pieces. It is never mapped, so a file that shrinks gives short reads
// instead of SIGBUS, and FIFOs and devices are never opened for reading.
class File {
 public:
  explicit File(const std::string& local_path);
  ~File();
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  // 0 once open, else an errno value.
  [[nodiscard]] int error() const { return error_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  // Fewer bytes than asked for mean that the file ends there.
  std::string read(std::uint64_t offset, std::uint64_t length);
  // Reads to the end whatever size() says, as /proc and /sys need. Sets error() on failure.
  std::string read_to_end(std::size_t limit);

 private:
  std::string read_directly(std::uint64_t offset, std::uint64_t length) const;

  int descriptor_ = -1;
  int error_ = 0;
  std::uint64_t size_ = 0;
  std::string head_;
  std::uint64_t window_start_ = 0;
  std::string window_;
};

}  // namespace clusterdetect
