#include "binary/system_libraries.h"

#include <algorithm>

#include "base/path.h"
#include "binary/architecture.h"
#include "binary/bytes.h"

namespace clusterdetect {
namespace {

constexpr const char* kCacheFile = "/etc/ld.so.cache";

Fact cache_lookup(std::string_view cache, const std::string& name) {
  constexpr std::uint64_t kHeader = 48, kEntry = 24;
  // Before glibc 2.32 the table follows one in an older format.
  cache.remove_prefix(std::min(cache.find("glibc-ld.so.cache1.1"), cache.size()));
  Fact paths;
  if (cache.size() < kHeader) return paths;
  const bool big_endian = cache[28] == 3;
  const auto number = [&](std::uint64_t at, unsigned width) {
    return number_at(cache, at, width, big_endian);
  };
  const auto end = kHeader + std::min(number(20, 4), (cache.size() - kHeader) / kEntry) * kEntry;
  const std::string_view key(name.c_str(), name.size() + 1);
  for (auto at = kHeader; at < end; at += kEntry) {
    const auto key_at = number(at + 4, 4);
    // Entries with hardware capabilities are tuned builds of the plain one.
    if (key_at < cache.size() && cache.compare(key_at, key.size(), key) == 0 &&
        number(at + 16, 8) == 0) {
      paths.emplace_back(string_at(cache, number(at + 8, 4)));
    }
  }
  return paths;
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
    if (!cache_) cache_ = machine.open(kCacheFile).read(0, kTableLimit);
    return cache_lookup(*cache_, name);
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
