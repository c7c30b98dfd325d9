#include "core/policy/profiles.h"

#include "core/base/error.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

// Empty if the command was not started in the project's sources.
std::string sources_of(const Inputs& inputs, const Profile& profile) {
  if (const std::string told = inputs.variable("CMAKE_SOURCE_DIR"); !told.empty())
    return inputs.path(told);
  const std::string here = inputs.host().working_directory();
  const std::string& bundle = profile.bundle.directory;
  return inputs.host().is_directory(join_path(here, bundle.substr(0, bundle.find('/')))) ? here
                                                                                         : "";
}

}  // namespace

Profile choose_profile(const Inputs& inputs) {
  const auto asked = inputs.given("ClusterDetect_PROFILE");
  const std::string name = lower(asked ? asked->value : inputs.variable("CMAKE_PROJECT_NAME"));
  Strings names = {"none"};
  for (const auto& profile : all_profiles()) {
    if (has(profile.project_names, name)) return profile;
    names.push_back(profile.name);
  }
  if (!asked || name == "none") return {};
  throw InputError(asked->describe() + " is not a profile; there are " + join(names, ", ") +
                   suggestion_for(name, names));
}

std::optional<bool> has_bundle(const Inputs& inputs, const Profile& profile) {
  const std::string& directory = profile.bundle.directory;
  const std::string sources = directory.empty() ? "" : sources_of(inputs, profile);
  if (sources.empty()) return {};
  Host& host = inputs.host();
  return host.is_file(join_path(sources, directory + "/CMakeLists.txt")) ||
         (host.stat(join_path(sources, ".git")).kind != FileKind::kAbsent &&
          contains(host.read_text(join_path(sources, ".gitmodules")).value_or(""), directory));
}

bool can_use_verbs(const Inputs& inputs, const Profile& profile) {
  const std::string sources = profile.verbs_witnesses.empty() ? "" : sources_of(inputs, profile);
  for (const auto& witness : sources.empty() ? Strings{} : profile.verbs_witnesses) {
    const std::string file = join_path(sources, witness);
    // Only the answer is kept, so that a capture holds no source code.
    const Fact& mention =
        inputs.host().ask("mentions-verbs " + file, [&file](const Machine& machine) {
          File source = machine.open(file);
          const bool mentions = contains(lower(source.read(0, Host::kTextLimit)), "verbs");
          return source.error() != 0 ? Fact{} : Fact{mentions ? "yes" : "no"};
        });
    if (!mention.empty()) return mention[0] == "yes";
  }
  return true;
}

}  // namespace clusterdetect
