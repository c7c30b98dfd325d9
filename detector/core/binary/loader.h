#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/binary/binary.h"
#include "core/binary/system_libraries.h"
#include "core/host/host.h"

namespace clusterdetect {

struct LoaderSettings {
  std::string architecture;
  std::string preload;       // LD_PRELOAD
  std::string library_path;  // LD_LIBRARY_PATH
  std::string sysroot;       // where the system's directories are; empty for /
};

// The settings that a program started from this environment would meet.
LoaderSettings current_loader_settings(Host& host, const std::string& architecture);

struct Loaded {
  std::string name;       // as asked for
  std::string path;       // empty if it was not found
  std::string chosen_by;  // LD_PRELOAD, RPATH, LD_LIBRARY_PATH, RUNPATH, ld.so.cache, ...
  std::string needed_by;  // a path
};

// glibc's dynamic loader, on paper.
class Loader {
 public:
  Loader(Host& host, LoaderSettings settings);

  // Every library that `file` brings in, in the loader's order. Where the loader would give up,
  // `last_resort` is tried, and `chosen_by` is then empty. `skip` leaves a name out, with its
  // needs.
  std::vector<Loaded> load(const std::string& file, const Strings& last_resort = {},
                           bool (*skip)(const std::string& name) = nullptr);
  // What dlopen(name) gives a program that has no run path.
  Loaded find(const std::string& name);
  // The same without LD_LIBRARY_PATH and LD_PRELOAD.
  Loaded find_in_system(const std::string& name);
  SystemLibraries& system() { return system_; }
  // As read_binary, but decoded only once.
  const Binary& binary(const std::string& path);

 private:
  struct Object {
    std::string path;
    std::string origin;  // what $ORIGIN stands for
    std::size_t loaded_by = 0;
  };

  Loaded search(const std::string& name, const std::vector<Object>& objects, std::size_t asker);
  std::string first_in(const Strings& directories, const std::string& name);
  bool fits(const std::string& path);
  Strings expand(const std::string& list, const std::string& origin, const std::string& sysroot);

  Host& host_;
  LoaderSettings settings_;
  SystemLibraries system_;
  std::optional<Strings> library_path_;  // once expanded, if it does not depend on the program
  std::map<std::string, Binary> binaries_;
};

}  // namespace clusterdetect
