#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/host/host.h"

namespace clusterdetect {

// Where the loader and the linker look without being told.
Strings default_library_directories(const std::string& architecture, const std::string& sysroot);

// The system's configuration of the loader: /etc/ld.so.cache and what it is made from.
class SystemLibraries {
 public:
  using Entries = std::vector<std::pair<std::string_view, std::string_view>>;

  SystemLibraries(Host& host, std::string sysroot) : host_(host), sysroot_(std::move(sysroot)) {}

  bool has_cache();
  // The cache's paths for a name, for all architectures.
  const Strings& cached(const std::string& name);
  // From ld.so.conf and the files that it includes.
  const Strings& configured_directories();

 private:
  void read_configuration(const std::string& file, Strings& files_read);

  Host& host_;
  std::string sysroot_;
  std::shared_ptr<const std::string> cache_;  // stays put for `entries_`, should this be moved
  Entries entries_;
  std::optional<Strings> configured_;
};

}  // namespace clusterdetect
