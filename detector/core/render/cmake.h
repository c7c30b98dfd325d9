#pragma once

#include "core/policy/report.h"

namespace clusterdetect {

// A quoted argument that any CMake reads back as exactly this text, also in a -C file.
std::string cmake_quote(std::string_view text);

// One set(... CACHE ...) line, without a newline.
std::string cmake_cache_line(const CacheEntry& entry, bool force);
// One for each entry.
std::string cmake_cache_script(const Report& report, bool force);

struct ImportedTarget {
  std::string name;
  Variables properties;  // always the same names; an empty value leaves one unset
};
// None for a miss.
std::vector<ImportedTarget> imported_targets(const Outcome& outcome);

// Defines a found package's imported targets, unless they exist.
std::string cmake_targets(const Outcome& outcome);

}  // namespace clusterdetect
