#pragma once

#include <vector>

#include "core/search/environments.h"
#include "core/search/place.h"
#include "core/search/toolchain.h"

namespace clusterdetect {

// What moves, bars or drops a place: find roots, the sysroot, ignore lists and conda-build.
class RootPathFilter {
 public:
  RootPathFilter(const Inputs& inputs, const Toolchain& toolchain,
                 const Environments& environments);

  // The places of one step of the search order, as they are really to be tried.
  [[nodiscard]] std::vector<Place> apply(std::vector<Place> places) const;
  [[nodiscard]] const Strings& roots() const { return roots_; }
  [[nodiscard]] bool ignores_directory(const std::string& directory) const;
  // True for the host's own files when the compiler has a sysroot, or under conda-build.
  [[nodiscard]] bool is_host_system(const std::string& path) const;

  static Strings input_names();

 private:
  [[nodiscard]] bool drops(const Place& place) const;
  [[nodiscard]] bool is_in_a_root(const std::string& path) const;

  Host& host_;
  const Toolchain& toolchain_;
  const Environments& environments_;
  Strings roots_;
  bool only_roots_ = false;
  Strings ignored_directories_;
  Strings ignored_prefixes_;
  Strings own_output_;
};

}  // namespace clusterdetect
