#pragma once

#include <optional>

#include "core/model/catalog.h"
#include "core/search/inputs.h"

namespace clusterdetect {

// By ClusterDetect_PROFILE, else by the top project's name, else an empty one. Throws InputError.
Profile choose_profile(const Inputs& inputs);

// Whether the sources have the bundled copy, or are about to check it out. Unknown outside them.
std::optional<bool> has_bundle(const Inputs& inputs, const Profile& profile);
// False only if the sources show that this release has no use for verbs.
bool can_use_verbs(const Inputs& inputs, const Profile& profile);

}  // namespace clusterdetect
