#include "core/binary/system_libraries.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/binary/architecture.h"
#include "core/binary/bytes.h"

namespace clusterdetect {
namespace {

constexpr const char* kCacheFile = "/etc/ld.so.cache";

// Names and paths, as views into the cache's bytes.
SystemLibraries::Entries cache_entries(std::string_view cache) {
  constexpr std::uint64_t kHeader = 48, kEntry = 24;
  // Before glibc 2.32 the table follows one in an older format.
  cache.remove_prefix(std::min(cache.find("glibc-ld.so.cache1.1"), cache.size()));
  SystemLibraries::Entries entries;
  if (cache.size() < kHeader) return entries;
  const bool big_endian = cache[28] == 3;
  const auto number = [&](std::uint64_t at) { return number_at(cache, at, 4, big_endian); };
  const auto end = kHeader + std::min(number(20), (cache.size() - kHeader) / kEntry) * kEntry;
  for (auto at = kHeader; at < end; at += kEntry) {
    // Entries with hardware capabilities are tuned builds of the plain one.
    if (number(at + 16) != 0 || number(at + 20) != 0) continue;
    entries.emplace_back(string_at(cache, number(at + 4)), string_at(cache, number(at + 8)));
  }
  return entries;
}

}  // namespace

Strings default_library_directories(const std::string& architecture, const std::string& sysroot) {
  const std::string multiarch = multiarch_name(architecture);
  return {sysroot + "/lib/" + multiarch,
          sysroot + "/usr/lib/" + multiarch,
          sysroot + "/lib64",
          sysroot + "/usr/lib64",
          sysroot + "/lib",
          sysroot + "/usr/lib"};
}

bool SystemLibraries::has_cache() {
  return sysroot_.empty() && host_.is_file(kCacheFile);
}

const Strings& SystemLibraries::cached(const std::string& name) {
  return host_.ask("ld.so.cache " + name, [&](const Machine& machine) {
    if (!cache_) {
      cache_ = std::make_shared<const std::string>(machine.open(kCacheFile).read(0, kTableLimit));
      entries_ = cache_entries(*cache_);
    }
    Fact paths;
    for (const auto& [key, path] : entries_) {
      if (key == name) paths.emplace_back(path);
    }
    return paths;
  });
}

const Strings& SystemLibraries::configured_directories() {
  if (!configured_) {
    configured_.emplace();
    Strings files_read;
    read_configuration(sysroot_ + "/etc/ld.so.conf", files_read);
  }
  return *configured_;
}

// NOLINTNEXTLINE(misc-no-recursion): each file is read once
void SystemLibraries::read_configuration(const std::string& file, Strings& files_read) {
  const std::string identity = host_.stat(file).identity;
  if (identity.empty() || has(files_read, identity)) return;
  files_read.push_back(identity);
  for (const auto& line : split(host_.read_text(file).value_or(""), "\n")) {
    const Strings words = split(line.substr(0, line.find('#')), " \t:,");
    for (const auto& word : words) {
      if (words[0] != "include") {
        if (word[0] == '/') add_once(*configured_, tidy_path(sysroot_ + word));
      } else if (word != "include") {
        Strings files =
            host_.glob(word[0] == '/' ? sysroot_ + word : join_path(parent_of(file), word));
        std::sort(files.begin(), files.end());
        for (const auto& included : files) read_configuration(included, files_read);
      }
    }
  }
}

}  // namespace clusterdetect
