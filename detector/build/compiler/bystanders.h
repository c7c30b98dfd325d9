// A run path is a whole directory. One that leads to an environment's NCCL also leads to its zlib,
// though the program was linked with the system's. That zlib is a bystander.
#pragma once

#include <optional>

#include "core/host/host.h"

namespace clusterdetect {

// What keeps a bystander from being replaced.
enum class Protection {
  kOwnDirectory,  // its directory goes first
  kLink,          // that directory has a rival to our libraries, so one with a link goes first
  kNone,          // a link would not do, or our libraries need the other copy
};

struct Bystander {
  std::string soname;
  std::string file;        // the real path of what is linked
  std::string substitute;  // what the run path would load
  Protection protection = Protection::kNone;

  // True if the substitute lacks a symbol or a symbol version, so that the program may fail.
  [[nodiscard]] bool is_harmed(Host& host) const;
};

// The directories that we add to a program's run path, and the libraries that they are for.
class RunPath {
 public:
  explicit RunPath(Host& host) : host_(host) {}

  void add_directories(const Strings& directories);
  // Words that name no shared library are ignored.
  void add_libraries(const Strings& words);

  [[nodiscard]] const Strings& directories() const { return directories_; }
  [[nodiscard]] const Variables& libraries() const { return libraries_; }  // by SONAME
  // True if the directory has another copy of one of the libraries.
  [[nodiscard]] bool has_rival(const std::string& directory) const;
  // Nothing if the run path leaves this linked file alone.
  [[nodiscard]] std::optional<Bystander> bystander(const std::string& file) const;

 private:
  [[nodiscard]] bool is_needed(const std::string& soname) const;

  Host& host_;
  Strings directories_;
  Variables libraries_;
};

// Makes a directory below `parent` that has these files under these names, and nothing else.
std::string directory_of_links(const std::string& parent, const Variables& files);

}  // namespace clusterdetect
