// One thing that the project asked for, and what it got.
#pragma once

#include <optional>

#include "build/lookups/names.h"

namespace clusterdetect {

// What the project wants to be told.
enum class Result {
  kIncludeDirectory,  // with `suffix` below it
  kPrefix,            // the directory above that
  kHeaderFile,
  kLibraryFile,
  kLibraryDirectory,
  kLinkName,     // a bare name on a link line
  kPkgConfig,    // header and library at once
  kFindPackage,  // the same, through a Config file or CMake's own module
};

enum class Part { kHeader, kLibrary, kWhole };

// How the project came by its own result, from the weakest to the strongest.
enum class Claim {
  kDefaultPath,  // CMake looks there unasked
  kSearchPath,   // CMAKE_PREFIX_PATH and its kin
  kRemembered,   // an earlier configure kept it, and what led there is absent now
  kInherited,    // it was in the cache before we came, and the lookup would not find it
  kHint,         // HINTS or PATHS, a link directory, or PKG_CONFIG_PATH
  kRestricted,   // NO_DEFAULT_PATH
  kPreset,       // the user or the project set the variable
};

// Whether the project's own result stands.
enum class Hold {
  kNone,
  kHalf,      // somebody chose it, but it is a header or a library alone
  kChosen,    // somebody chose it
  kOnlyCopy,  // detection has nothing that would do
};

struct Lookup {
  // The question.
  std::string package;
  Result result = Result::kLibraryFile;
  std::string name;       // a header as it is included, a library as for -l, or a .pc module
  std::string file_name;  // of the library, if the project gave it whole
  std::string suffix;
  Linkage linkage = Linkage::kAny;
  bool takes_shared = false;   // if there is no archive
  bool is_restricted = false;  // nothing but the project's own result may be given
  std::string variable;
  std::string list_file;  // lookups in one file belong together
  std::string label;      // "find_library(NCCL_LIBRARY)"

  // What it would have got without us.
  std::string own_value;
  std::string own_file;
  Claim claim = Claim::kDefaultPath;
  std::optional<Install> own_copy;
  Hold hold = Hold::kNone;

  // What detection offers.
  std::optional<Install> detected;
  Refusal miss;
  bool is_unfit = false;  // the project's version bound or VALIDATOR refuses that

  // The answer. All is empty if there is none.
  std::optional<Install> copy;
  std::string file;
  std::string value;
  Strings earlier_values;  // that the project may still hold

  // What the end of the configure finds out about loading.
  std::string withdrawn_because;  // why the detected copy had to yield to the project's own
  Strings load_notes;
  Strings also_loaded;  // the SONAMEs of other libraries that its run path replaces
  Strings also_loaded_once_installed;

  [[nodiscard]] const Package& described() const { return package_named(package, ""); }
  [[nodiscard]] Part part() const;
  // True if the copy is one that the project or the user chose, and not detection.
  [[nodiscard]] bool has_projects_copy() const;
};

using Lookups = std::vector<Lookup>;

// Each question is a run of its own, so a configure keeps its lookups in a file. It is no stored
// format: every configure starts it anew.
Lookups load_lookups(const std::string& file);
void save_lookups(const std::string& file, const Lookups& lookups);

}  // namespace clusterdetect
