#pragma once

#include <functional>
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

// What led the loader to a file.
enum class Route {
  kNone,
  kPreload,
  kPreloadFile,
  kOwnPath,
  kInterpreter,
  kRpath,
  kLibraryPath,
  kRunpath,
  kCache,
  kConfiguration,
  kDefaultPath,
  kLoadedBefore,
};
// As users know it: LD_PRELOAD, RPATH, ld.so.cache, ...
std::string word_for(Route route);

struct Loaded {
  std::string name;  // as asked for
  std::string path;  // empty if it was not found
  Route route = Route::kNone;
  std::string needed_by;  // a path

  [[nodiscard]] bool is_from_system() const {
    return route == Route::kCache || route == Route::kConfiguration || route == Route::kDefaultPath;
  }
  [[nodiscard]] bool is_from_environment() const {
    return route == Route::kPreload || route == Route::kLibraryPath;
  }
};

// A program that is yet to be linked.
struct PlannedProgram {
  Strings libraries;  // the files that it will find for its own needs
  // Its run path if that is an RPATH, which unlike a RUNPATH also serves its libraries' needs.
  Strings inherited_run_path;
};

// A model of glibc's dynamic loader. It only reads files.
class Loader {
 public:
  // Sees what the search gave for a need, and may name another file. False leaves the need out.
  using Amend = std::function<bool(Loaded&)>;

  Loader(Host& host, LoaderSettings settings);

  // Every library that `file` brings in, in the loader's order. `loaded_before` is what the process
  // holds already; those files come first in the result, and serve any need for their SONAME.
  std::vector<Loaded> load(const std::string& file, const Amend& amend = {},
                           const Strings& loaded_before = {});
  // The same for a program; the result begins with its libraries.
  std::vector<Loaded> load(const PlannedProgram& program, const Amend& amend);
  // What dlopen(name) gives a program that has no run path.
  Loaded find(const std::string& name);
  // The same without LD_LIBRARY_PATH and LD_PRELOAD.
  Loaded find_in_system(const std::string& name);
  // The first file of this name and of our architecture.
  std::string first_in(const Strings& directories, const std::string& name);
  // The existing directories of a file's RUNPATH, or else of its RPATH.
  Strings run_path_of(const std::string& file);
  SystemLibraries& system() { return system_; }
  // As read_binary, but decoded only once.
  const Binary& binary(const std::string& path);

 private:
  struct Object {
    std::string path;
    const Binary* binary = nullptr;
    std::string origin;  // what $ORIGIN stands for
    std::size_t loaded_by = 0;
  };

  Object object_at(const std::string& file);
  std::vector<Loaded> walk(Object main, const Amend& amend, const Strings& loaded_before);
  Loaded search(const std::string& name, const std::vector<Object>& objects, std::size_t asker);
  std::string best_in(const Strings& directories, const std::string& name);
  bool fits(const std::string& path);
  const Strings& expand(const std::string& list, const std::string& origin,
                        const std::string& sysroot);

  Host& host_;
  LoaderSettings settings_;
  SystemLibraries system_;
  std::map<std::string, Strings> expanded_;
  std::map<std::string, Binary> binaries_;
};

}  // namespace clusterdetect
