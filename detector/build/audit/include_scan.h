#pragma once

#include <set>
#include <unordered_map>

#include "build/compiler/command_line.h"
#include "core/model/catalog.h"

namespace clusterdetect {

// Tells which of our packages a source may include. It takes every #include, whatever its
// condition.
class IncludeScan {
 public:
  explicit IncludeScan(Host& host) : host_(host) {}

  bool reaches(const CommandLine& line, const Package& package);

 private:
  const Strings& includes_of(const std::string& file);

  Host& host_;
  std::unordered_map<std::string, Strings> includes_;
  // By package and include path: the files and names from which no way leads to the package.
  std::unordered_map<std::string, std::set<std::string>> dead_ends_;
};

}  // namespace clusterdetect
