#pragma once

#include <string>
#include <vector>

#include "core/model/reason.h"
#include "core/search/place.h"

namespace clusterdetect {

// What a file is to its install.
enum class Role {
  kInclude,
  kLibrary,
  kComponent,
  kCWrapper,
  kCxxWrapper,
  kFortranWrapper,
  kLauncher
};

struct Refusal {
  Reason reason = Reason::kNone;
  std::string detail;
  std::string fix;

  // The text, and the fix on a line of its own.
  [[nodiscard]] std::string with_fix(const std::string& text) const {
    return fix.empty() ? text : text + "\nfix: " + fix;
  }
};

// A further library of an install, such as Gloo's for CUDA. Its name is a feature and a target.
struct Component {
  std::string name;
  std::string library;
  Strings include_dirs;
  Strings link_libraries;
};

// One copy of a package, and what looking into it showed.
struct Install {
  std::string prefix;
  std::string origin;  // the setting that led here
  Tier tier = Tier::kSystem;
  std::string include_dir;
  std::string library;  // as found: links are not resolved
  std::map<Role, std::string> programs;

  Refusal refusal;
  std::string version;
  std::string vendor;  // MPI's: "Open MPI", "MPICH", "Intel MPI", ...
  Strings features;
  Variables details;       // further facts for the report, such as MPI's "cuda_support"
  std::string config_dir;  // of its Config file, where a strategy knows it
  std::string binary;      // the file that was read: `library`, or what its linker script names
  bool is_static = false;
  bool is_in_compiler = false;  // the compiler brings it, so there is nothing to add or read
  bool wrappers_lack_compiler = false;  // the one that they call is not installed
  bool is_split = false;                // its header and library were found under two prefixes
  bool ends_search = false;             // no later copy may stand in for this one
  // The headers are the host's and the compiler has a sysroot: only -idirafter is safe.
  bool include_last = false;

  // What the target needs beside include_dir and library.
  Strings more_include_dirs;
  Strings definitions;
  Strings link_libraries;
  Strings link_options;
  Strings first_run_path;    // must come before the run path of the build's own flags
  Strings absent_libraries;  // that an archive is said to need; they count if a symbol is missing
  std::string header_view;   // a directory of links that must lead the include path; may be empty
  Strings runtime_dirs;      // for the run path; never a system directory
  std::vector<Component> components;
  // Cache entries that only this install needs, or needs otherwise.
  Variables more_entries;

  // Shown if this install is chosen.
  Strings notes;
  Strings warnings;

  [[nodiscard]] bool usable() const { return refusal.reason == Reason::kNone; }
  // The first refusal stands.
  void refuse(Reason reason, std::string detail, std::string fix = {}) {
    if (usable()) refusal = {reason, std::move(detail), std::move(fix)};
  }
  void refuse(const Refusal& why) { refuse(why.reason, why.detail, why.fix); }
};

}  // namespace clusterdetect
