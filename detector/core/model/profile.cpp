#include "core/model/profile.h"

namespace clusterdetect {

Profile read_profile(Description& description) {
  Profile profile;
  profile.name = lower(description.word("Name", Spelling::kWord));
  description.text("Description");
  profile.order = leading_number(description.word("Order", Spelling::kWord)).value_or(UINT64_MAX);
  profile.project_names = {profile.name};
  for (const auto& name : description.list("Projects", Spelling::kWord))
    profile.project_names.push_back(lower(name));
  profile.verbs_switches = description.list("Verbs-Switches", Spelling::kName);
  profile.verbs_witnesses = description.list("Verbs-Witnesses", Spelling::kPath);
  profile.builds_itself = description.list("Builds-Itself", Spelling::kName);
  profile.bundle = {description.word("Bundled-Package", Spelling::kName),
                    description.word("Bundled-Dir", Spelling::kPath),
                    description.list("System-Switches", Spelling::kName)};
  profile.prefers_static = description.list("Prefers-Static", Spelling::kName);
  profile.shared_switch = description.word("Shared-Switch", Spelling::kName);
  const Profile::Bundle& bundle = profile.bundle;
  const bool has_bundle =
      !bundle.package.empty() || !bundle.directory.empty() || !bundle.system_switches.empty();
  description.finish(has_bundle
                         ? Strings{"Name", "Bundled-Package", "Bundled-Dir", "System-Switches"}
                         : Strings{"Name"});
  return profile;
}

}  // namespace clusterdetect
