// Pins: cache entries that the user set, which select an install instead of a search.
#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// True if this very command line says where the package is, as with -DNCCL_ROOT.
bool is_selected_now(const Inputs& inputs, const Package& package);

struct Pin {
  Setting given;
  Role role = Role::kLibrary;
  std::string component;
  Strings paths;  // an entry may be a list; bare names such as "pthread" are left out
};

struct Pins {
  std::vector<Pin> all;  // CMake variables first
  Strings used;          // the names of those that selected the install
  Strings ignored;
  std::vector<Setting> displaced;  // inherited entries, beside a pin of the user's

  // The strongest owner among the used ones.
  [[nodiscard]] Owner owner() const;
};

// All but the `ignored` ones.
Pins read_pins(Finder& finder, const Package& package, const std::vector<Setting>& ignored);

// The install that include and library pins select, usable or not. None without such pins.
std::vector<Install> locate_pinned(Finder& finder, const Package& package, Pins& pins);

// Notes the pins that the chosen install spells otherwise, such as a directory given for a file.
void settle_pins(Finder& finder, const Pins& pins, Outcome& outcome);

// Says which pins led to a refusal, and how to take them back.
Refusal blame_pins(const Pins& pins, Refusal refusal);

// What an install gives a cache entry of this role; empty if nothing.
std::string entry_value(const Install& install, const EntryName& entry);

}  // namespace clusterdetect
