#pragma once

#include "core/policy/report.h"
#include "core/policy/switches.h"
#include "core/resolve/finder.h"

namespace clusterdetect {

// How much of detection is wanted.
struct Scope {
  // Whether Gloo, IBVerbs, NCCL and MPI are looked for, and what ClusterDetect_REQUIRE and
  // ClusterDetect_PACKAGES name.
  bool usual_packages = true;
  bool named_packages = true;
  Strings packages;  // further ones
  SwitchUse switches = SwitchUse::kDecide;
  bool for_stock_module = false;  // as in Request
  // For `detect run`, which itself makes the chosen header and library win. There, the project may
  // also never read a pin that is set in the environment.
  bool answers_lookups = false;
};

// Throws InputError for a switch, profile or requirement that is mistyped.
Report detect(const Inputs& inputs, Depth depth, const Scope& scope = {});

// What the chosen install gives the package's cache entries.
std::vector<CacheEntry> entries_of(const Outcome& outcome);

// The CMake variables that detection reads.
Strings input_names();
// The environment variables that a build tree remembers.
Strings environment_names();

}  // namespace clusterdetect
