#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "core/base/text.h"
#include "core/host/machine.h"

namespace clusterdetect {

// Most places of a search have nothing, and a cluster file system charges for each name that is
// tried. One listing of a small directory answers all of those. Safe to call from several threads.
class Listings {
 public:
  // Only directories that were named here are ever listed.
  void expect_misses_in(const std::string& directory);
  void note_size(const std::string& directory, std::uint64_t size);
  // True if the path surely does not exist.
  bool rules_out(const Machine& machine, std::string_view path);
  // True if the directory has been listed and has no name that starts so.
  bool rules_out_start(const std::string& directory, std::string_view start);

 private:
  struct Directory {
    bool is_expected = false, is_small = false, was_read = false;
    std::optional<Strings> names;  // in lower case, as some file systems ignore case
  };

  std::mutex mutex_;
  std::map<std::string, Directory, std::less<>> directories_;
};

}  // namespace clusterdetect
