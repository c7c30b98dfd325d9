// What the loader would do for a program or library.
#pragma once

#include "core/binary/binder.h"
#include "core/model/catalog.h"

namespace clusterdetect {

struct LoadedLibrary {
  Loaded loaded;
  std::string package;  // if it is one of ours
  std::string version;
};

enum class FaultKind { kMissingLibrary, kDamagedLibrary, kMissingVersion, kMissingSymbol, kOlder };

struct LoadFault {
  FaultKind kind = FaultKind::kMissingLibrary;
  std::string importer;  // a path
  std::string library;   // a SONAME; empty for a symbol that has no version
  std::string symbol;
  std::string version;
  std::string text;

  [[nodiscard]] bool is_same_as(const LoadFault& other) const {
    return kind == other.kind && library == other.library && symbol == other.symbol &&
           version == other.version;
  }
};

// A file, and the process that opens it.
struct LoadRequest {
  std::string file;
  LoaderSettings settings;
  Strings loaded_before;       // and open to all that follow
  Variables already_open;      // by SONAME; they serve a need, but are not otherwise in scope
  Strings inherited_run_path;  // the RPATH of the program that opens the file
};

struct Loading {
  LoadRequest request;
  std::vector<LoadedLibrary> libraries;
  std::vector<LoadFault> faults;
  Strings notes;
  Strings fixes;

  // The file that serves this SONAME; empty if none does.
  [[nodiscard]] std::string path_of(const std::string& soname) const;
};

// For this shell. Throws InputError if the file is neither a program nor a shared library.
LoadRequest request_for(Host& host, const std::string& typed);

// All but the fixes.
Loading predict_loading(Host& host, const LoadRequest& request);

// Null unless the SONAME is that of one of our packages' main libraries.
const Package* package_of_soname(const std::string& soname);

}  // namespace clusterdetect
