#include "core/binary/system_libraries.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/binary/architecture.h"
#include "core/binary/binary.h"
#include "core/binary/bytes.h"

namespace clusterdetect {
namespace {

constexpr const char* kCacheFile = "/etc/ld.so.cache";

// Entries with hardware capabilities are tuned builds of the plain one.
Fact paths_in_cache(std::string_view cache, const std::string& name, bool tuned) {
  constexpr std::uint64_t kHeader = 48, kEntry = 24;
  // Before glibc 2.32 the table follows one in an older format.
  cache.remove_prefix(std::min(cache.find("glibc-ld.so.cache1.1"), cache.size()));
  Fact paths;
  if (cache.size() < kHeader) return paths;
  const bool big_endian = cache[28] == 3;
  const auto number = [&](std::uint64_t at) { return number_at(cache, at, 4, big_endian); };
  const auto end = kHeader + std::min(number(20), (cache.size() - kHeader) / kEntry) * kEntry;
  for (auto at = kHeader; at < end; at += kEntry) {
    const auto key = number(at + 4);
    if (key + name.size() < cache.size() && cache[key + name.size()] == '\0' &&
        cache.substr(key, name.size()) == name &&
        tuned == (number(at + 16) != 0 || number(at + 20) != 0))
      paths.emplace_back(string_at(cache, number(at + 8)));
  }
  return paths;
}

// From the first processor's lines in /proc/cpuinfo. Each level includes those before it.
Fact levels_of(const std::string& description) {
  const Strings words = split(description.substr(0, description.find("\n\n")), " \t\n,");
  Fact levels;
  for (const auto& [level, features] :
       {std::pair{"x86-64-v2", "cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3"},
        {"x86-64-v3", "avx avx2 bmi1 bmi2 f16c fma abm movbe xsave"},
        {"x86-64-v4", "avx512f avx512bw avx512cd avx512dq avx512vl"}}) {
    const Strings needed = split(features, " ");
    if (!std::all_of(needed.begin(), needed.end(),
                     [&](const auto& one) { return has(words, one); }))
      break;
    levels.insert(levels.begin(), level);
  }
  if (has(words, "POWER10") || has(words, "Power11")) return {"power10", "power9"};
  return has(words, "POWER9") ? Fact{"power9"} : levels;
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

const Fact& SystemLibraries::ask_cache(const std::string& question,
                                       const std::function<Fact(std::string_view)>& read) {
  return host_.ask("ld.so.cache " + question, [&](const Machine& machine) {
    if (!cache_) cache_ = machine.open(kCacheFile).read(0, kTableLimit);
    return read(*cache_);
  });
}

Strings SystemLibraries::cached(const std::string& name) {
  const auto paths_of = [&](bool tuned) {
    return ask_cache((tuned ? "tuned " : "") + name,
                     [&](std::string_view cache) { return paths_in_cache(cache, name, tuned); });
  };
  const Fact& has_tuned = ask_cache("has tuned builds", [](std::string_view cache) {
    return contains(cache, "glibc-hwcaps/") ? Fact{"yes"} : Fact{};
  });
  Strings paths;
  for (const auto& level : has_tuned.empty() ? Strings{} : processor_levels()) {
    for (const auto& path : paths_of(true)) {
      if (name_of(parent_of(path)) == level) paths.push_back(path);
    }
  }
  append(paths, paths_of(false));
  return paths;
}

const Strings& SystemLibraries::processor_levels() {
  if (levels_) return *levels_;
  // glibc has these subdirectories since 2.33.
  for (const auto& directory : default_directories()) {
    const Strings versions = read_binary(host_, directory + "/libc.so.6").versions_defined;
    if (has(versions, "GLIBC_2.33")) break;
    if (!versions.empty()) return levels_.emplace();
  }
  return levels_.emplace(host_.ask("processor levels", [](const Machine& machine) {
    return levels_of(machine.open("/proc/cpuinfo").read_to_end(8192));
  }));
}

const Strings& SystemLibraries::default_directories() {
  if (defaults_) return *defaults_;
  const auto exists = [this](const std::string& name) {
    return host_.is_directory(sysroot_ + name) || host_.is_directory(sysroot_ + "/usr" + name);
  };
  // Debian has a /lib64 too, but its loader does not look there.
  const std::string multiarch = "/lib/" + multiarch_name(architecture_);
  const std::string own = exists(multiarch) ? multiarch : "/lib64";
  return defaults_.emplace(
      Strings{sysroot_ + own, sysroot_ + "/usr" + own, sysroot_ + "/lib", sysroot_ + "/usr/lib"});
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
