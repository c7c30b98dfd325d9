#pragma once

#include <string>
#include <vector>

#include "core/model/install.h"
#include "core/search/whereabouts.h"

namespace clusterdetect {

class Finder;
struct Pins;

// A cache entry. Its role is "include", "library", a component's name or a program's.
struct EntryName {
  std::string name;
  std::string role;
};

// What to install, by package manager. Empty: there is no such package.
struct Distribution {
  std::string conda;
  std::string debian;
  std::string rhel;
  std::string remark;     // added to each of those
  std::string otherwise;  // where there is none
};

// A package is this description, and functions only for what is special about it.
struct Package {
  std::string name;  // as for find_package; in lower case it is the key in JSON
  std::string alias;
  bool by_default = false;
  std::string switch_name;  // turns it off, beside USE_DISTRIBUTED

  std::string header;  // as programs include it
  Strings libraries;   // names as for -l
  Strings siblings;    // further libraries that come with it, and must be of the same install
  Strings headers;     // all that it has in an include directory: names, or shell patterns
  Strings sibling_pkg_config_names;
  Strings sonames;          // what a run-time package installs
  Strings symbols;          // a real copy defines at least one; a trailing * matches any ending
  Strings features;         // all that an install can have; other components are symbols
  Strings static_needs;     // names as for -l
  Strings static_switches;  // demand the static library
  Whereabouts whereabouts;
  std::vector<EntryName> entries;
  std::string derived_entries;  // a CMake regex: what stock modules work out from our entries
  Strings manual_settings;      // with one of these the user leads the stock module by hand
  Strings targets;              // all stand for the main library
  std::string home_variable;    // by which Makefiles expect its prefix
  Strings selectors;            // variables that choose among installs without naming a place
  Strings more_inputs;          // further variables that its functions read
  Strings definitions;          // that its header needs
  Distribution distribution;
  bool uses_verbs = false;
  bool mentions_rivals = false;  // say which other usable copies lost

  // The version of a library file, without its header.
  std::string (*library_version)(Host&, const std::string& path) = nullptr;
  // Version and features of an install whose library is sound. It may refuse.
  void (*inspect)(Finder&, const Package&, Install&) = nullptr;
  // Replace the usual ways to get from a place, and from pins, to installs.
  std::vector<Install> (*locate)(Finder&, const Package&, const Place&) = nullptr;
  std::vector<Install> (*locate_pinned)(Finder&, const Package&, Pins&) = nullptr;

  [[nodiscard]] std::string key() const { return lower(name); }
};

// With the entries <Name>_INCLUDE_DIR and <Name>_LIBRARY, and the target <Name>::<library>.
Package plain_package(const std::string& name, const std::string& header,
                      const std::string& library);

// In the order in which they are reported.
const std::vector<Package>& all_packages();
// By name in any letter case, or by a common alias. An unknown one is an InputError about
// `setting`.
const Package& package_named(std::string_view name, std::string_view setting);

}  // namespace clusterdetect
