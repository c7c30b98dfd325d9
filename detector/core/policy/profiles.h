#pragma once

#include <vector>

#include "core/model/package.h"
#include "core/search/inputs.h"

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
  Strings project_names;   // in lower case
  Strings verbs_switches;  // its names for USE_IBVERBS
  // The first of these source files that exists mentions verbs if this release can use them.
  Strings verbs_witnesses;
  Strings builds_itself;  // packages
  Bundle bundle;
  // It asks for a static NCCL unless this is on, and does as well with a shared one.
  std::string shared_nccl_switch;
};

const std::vector<Profile>& all_profiles();
// By ClusterDetect_PROFILE, else by the top project's name, else an empty one. Throws InputError.
Profile choose_profile(const Inputs& inputs);

// Whether the sources have the bundled copy, or are about to check it out. Unknown outside them.
std::optional<bool> has_bundle(const Inputs& inputs, const Profile& profile);
// False only if the sources show that this release has no use for verbs.
bool can_use_verbs(const Inputs& inputs, const Profile& profile);

}  // namespace clusterdetect
