#pragma once

#include <vector>

#include "core/model/package.h"
#include "core/search/inputs.h"

namespace clusterdetect {

// What one project needs beyond the usual entries.
struct Profile {
  struct Spelling {
    std::string package;
    EntryName entry;
  };
  struct Switch {
    std::string package;  // the switch is turned on when this is found
    std::string name;
  };
  struct Repair {
    std::string target;
    std::string package;
  };
  // A copy in the project's sources, which it builds unless a switch says otherwise.
  struct Bundle {
    std::string package;
    std::string marker;       // a file that is there if the copy is
    Strings system_switches;  // the first is the one that we turn on
  };

  std::string name;
  Strings project_names;  // in lower case
  std::vector<Spelling> spellings;
  Strings verbs_switches;  // its names for USE_IBVERBS
  std::vector<Switch> switches;
  Strings builds_itself;  // packages
  Bundle bundle;
  std::string shared_nccl_switch;  // it prefers a static NCCL unless this is on
  std::vector<Repair> repairs;
};

const std::vector<Profile>& all_profiles();
// By ClusterDetect_PROFILE, else by the top project's name, else an empty one. Throws InputError.
Profile choose_profile(const Inputs& inputs);

}  // namespace clusterdetect
