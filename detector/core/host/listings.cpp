#include "core/host/listings.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace clusterdetect {
namespace {

// Without opendir(), which would cost a further call. Nothing if the directory is not short.
std::optional<Strings> read_names(const std::string& local_path) {
  constexpr std::size_t kLengthAt = 16, kNameAt = 19;  // in the kernel's linux_dirent64
  const int directory = ::open(local_path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return {};
  std::array<char, 4096> records;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const auto read_some = [&] {
    return ::syscall(SYS_getdents64, directory, records.data(), records.size());
  };
  const long size = read_some();
  Strings names;
  std::uint16_t length = 0;
  for (long at = 0; at < size; at += length) {
    std::memcpy(&length, records.data() + at + kLengthAt, sizeof length);
    names.push_back(lower(records.data() + at + kNameAt));
  }
  const bool is_whole = size > 0 && read_some() == 0;
  ::close(directory);
  return is_whole ? std::optional(std::move(names)) : std::nullopt;
}

}  // namespace

void Listings::expect_misses_in(const std::string& directory) {
  const std::lock_guard<std::mutex> lock(mutex_);
  directories_[directory].is_expected = true;
}

void Listings::note_size(const std::string& directory, std::uint64_t size) {
  const std::lock_guard<std::mutex> lock(mutex_);
  // An automounter's directory has the size 0, and lists only what is mounted already.
  directories_[directory].is_small = size > 0 && size <= 4096;
}

bool Listings::rules_out(const Machine& machine, std::string_view path) {
  std::unique_lock<std::mutex> lock(mutex_);
  for (auto end = path.size(), slash = path.rfind('/');
       slash != 0 && slash != std::string_view::npos;
       end = slash, slash = path.rfind('/', slash - 1)) {
    const std::string_view name = path.substr(slash + 1, end - slash - 1);
    // Snapshot directories can be entered but are not listed.
    if (name.empty() || name[0] == '.') return false;
    const auto known = directories_.find(path.substr(0, slash));
    if (known == directories_.end()) continue;
    Directory& directory = known->second;
    if (!directory.is_expected || !directory.is_small) return false;
    if (!directory.was_read) {
      directory.was_read = true;
      lock.unlock();  // the mount may never answer
      auto names = read_names(machine.local_path(known->first));
      lock.lock();
      directory.names = std::move(names);
    }
    return directory.names && !has(*directory.names, lower(name));
  }
  return false;
}

bool Listings::rules_out_start(const std::string& directory, std::string_view start) {
  const std::lock_guard<std::mutex> lock(mutex_);
  const auto known = directories_.find(directory);
  if (known == directories_.end() || !known->second.names) return false;
  const Strings& names = *known->second.names;
  return std::none_of(names.begin(), names.end(), [wanted = lower(start)](const std::string& name) {
    return starts_with(name, wanted);
  });
}

}  // namespace clusterdetect
