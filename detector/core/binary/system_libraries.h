#pragma once

#include <optional>
#include <string>

#include "core/host/host.h"

namespace clusterdetect {

// Where the linker looks without being told.
Strings default_library_directories(const std::string& architecture, const std::string& sysroot);

// The system's configuration of the loader: /etc/ld.so.cache and what it is made from.
class SystemLibraries {
 public:
  SystemLibraries(Host& host, std::string architecture, std::string sysroot)
      : host_(host), architecture_(std::move(architecture)), sysroot_(std::move(sysroot)) {}

  bool has_cache();
  // The cache's paths for a name, for all architectures. Builds for this processor come first.
  Strings cached(const std::string& name);
  // From ld.so.conf and the files that it includes.
  const Strings& configured_directories();
  // Those that are built into the loader.
  const Strings& default_directories();
  // The glibc-hwcaps subdirectories that this processor can use, best first.
  const Strings& processor_levels();

 private:
  const Fact& ask_cache(const std::string& question,
                        const std::function<Fact(std::string_view)>& read);
  void read_configuration(const std::string& file, Strings& files_read);

  Host& host_;
  std::string architecture_;
  std::string sysroot_;
  std::optional<std::string> cache_;
  std::optional<Strings> configured_;
  std::optional<Strings> defaults_;
  std::optional<Strings> levels_;
};

}  // namespace clusterdetect
