#pragma once

#include "core/model/description.h"

namespace clusterdetect {

// What one project needs that its lookups cannot express.
struct Profile {
  // A copy in the project's sources, which it builds unless a switch says otherwise.
  struct Bundle {
    std::string package;
    std::string directory;    // below the sources; a Git submodule
    Strings system_switches;  // the first is the one that we turn on
  };

  std::string name;
  std::uint64_t order = 0;
  Strings project_names;   // in lower case
  Strings verbs_switches;  // its names for USE_IBVERBS
  // The first of these source files that exists mentions verbs if this release can use them.
  Strings verbs_witnesses;
  Strings builds_itself;  // packages
  Bundle bundle;
  // It asks for these packages' archives unless the switch is on, and does as well without.
  Strings prefers_static;
  std::string shared_switch;
};

// Throws InputError.
Profile read_profile(Description& description);

}  // namespace clusterdetect
