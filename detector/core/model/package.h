#pragma once

#include <string>
#include <vector>

#include "core/model/description.h"
#include "core/model/install.h"
#include "core/search/search_hints.h"

namespace clusterdetect {

class Finder;
class Inputs;
struct Pins;

// A cache entry, and what it names.
struct EntryName {
  std::string name;
  Role role = Role::kLibrary;
  std::string component;
};

// A further library that a project may ask for by this name.
struct ComponentName {
  std::string name;
  std::string library;
  std::string header;  // may be empty
  std::string target;  // a further name, for one that projects use without asking for it
};

// What to install, by package manager. Empty: there is no such package.
struct Distribution {
  std::string conda;
  std::string debian;
  std::string rhel;
  std::string suse;
  std::string remark;     // added to each of those
  std::string otherwise;  // where there is none
};

// `detect run` answers lookups only for a library. The parts of the others are found by CMake's own
// modules, or by the package's Config file.
enum class PackageKind {
  kLibrary,
  kToolkit,    // CUDA
  kFramework,  // torch
};

// What a .package file says, and what its strategy adds. docs/catalog.md explains the keys.
struct Package {
  std::string name;  // as for find_package; in lower case it is the key in JSON
  std::string alias;
  std::uint64_t order = 0;
  bool by_default = false;
  std::string switch_name;   // turns it off, beside USE_DISTRIBUTED
  std::string verbs_switch;  // turns its verbs transport on

  std::string header;          // as programs include it
  Strings headers;             // all that it has in an include directory: names, or shell patterns
  Strings libraries;           // the names that the main library may have, as for -l
  Strings needed_libraries;    // linked beside it
  Strings optional_libraries;  // the same, where an install has them
  Strings siblings;            // those and all others that must be of the same install
  std::vector<ComponentName> components;
  Strings sibling_pkg_config_names;
  Strings sonames;          // what a run-time package installs
  Strings symbols;          // a real copy defines at least one; a trailing * matches any ending
  Strings features;         // all that an install can have; other components are symbols
  Strings required;         // packages
  std::string part_of;      // a package whose install is tried before any that nobody named
  Strings static_needs;     // names as for -l
  Strings static_switches;  // demand the static library
  std::string version_header;
  Strings version_macros;
  SearchHints search_hints;
  std::vector<EntryName> entries;
  Strings targets;         // all stand for the main library
  Strings home_variables;  // by which Makefiles expect its prefix
  Strings definitions;     // that its header needs
  Distribution distribution;

  // Only a strategy sets the rest.
  std::string derived_entries;  // a CMake regex: what stock modules work out from our entries
  Strings manual_settings;      // with one of these the user leads the stock module by hand
  Strings selectors;            // variables that choose among installs without naming a place
  Strings more_inputs;          // further variables that its functions read
  PackageKind kind = PackageKind::kLibrary;
  bool has_stock_module = false;       // so we ship no Find module for it
  bool main_library_is_empty = false;  // its symbols are in the libraries that it needs
  bool mentions_rivals = false;        // say which other usable copies lost
  // The version of a library file, without its header.
  std::string (*library_version)(Host&, const std::string& path) = nullptr;
  // Version and features of an install whose library is sound. It may refuse.
  void (*inspect)(Finder&, const Package&, Install&) = nullptr;
  // Adds remarks to the chosen install.
  void (*advise)(const Inputs&, bool has_verbs_device, Install&) = nullptr;
  // A place to try before those that nobody has named. Its prefix may be empty.
  Place (*lead)(Finder&, const Package&) = nullptr;
  // Replaces the usual order of places.
  std::vector<Place> (*places)(Finder&) = nullptr;
  // Replace the usual ways to get from a place, and from pins, to installs.
  std::vector<Install> (*locate)(Finder&, const Package&, const Place&) = nullptr;
  std::vector<Install> (*locate_pinned)(Finder&, const Package&, Pins&) = nullptr;

  [[nodiscard]] std::string key() const { return lower(name); }
  [[nodiscard]] bool is_library() const { return kind == PackageKind::kLibrary; }
  [[nodiscard]] bool is_toolkit() const { return kind == PackageKind::kToolkit; }
  // For a name as programs include it.
  [[nodiscard]] bool has_header(const std::string& included) const;
  [[nodiscard]] bool uses_verbs() const { return has(required, "IBVerbs"); }
};

// Throws InputError.
Package read_package(Description& description);

// Gives a package the code of one of the strategies in special/. False if none has this name.
bool apply_strategy(const std::string& name, Package& package);

}  // namespace clusterdetect
