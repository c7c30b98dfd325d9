#pragma once

#include <set>

#include "build/lookups/lookup.h"
#include "core/configure/reply.h"
#include "core/policy/detect.h"

namespace clusterdetect {

// The project that is being configured, as one question sees it.
class Project {
 public:
  // `details` are the records of the question itself. Throws InputError for a mistyped profile.
  Project(Host& host, const Variables& request, Variables details);
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;

  [[nodiscard]] Host& host() const { return settings_.inputs.host(); }
  [[nodiscard]] const Inputs& inputs() const { return settings_.inputs; }
  [[nodiscard]] const Memory& memory() const { return settings_.memory; }
  [[nodiscard]] const Profile& profile() const { return profile_; }
  [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
  [[nodiscard]] const Variables& details() const { return details_; }
  // Empty if the question does not have it.
  [[nodiscard]] std::string detail(const std::string& name) const;
  Finder& finder() { return finder_; }
  Reply& reply() { return reply_; }
  Lookups& lookups() { return lookups_; }
  void save() const;

  // A scope for no package in particular.
  [[nodiscard]] Scope scope() const;
  // Detects one package, once. It stops the configure over a user's pin that is surely broken.
  const Outcome& detect_package(const Package& package);

  [[nodiscard]] const std::string& views_dir() const { return views_dir_; }
  // Those whose links this question has already seen to.
  std::set<std::string>& made_views() { return made_views_; }
  // In the project's sources or its build tree, but not in a view or an environment there.
  [[nodiscard]] bool is_projects_own(const std::string& path) const;
  // A cross build runs elsewhere, and conda-build writes the run paths itself.
  [[nodiscard]] bool writes_run_paths() const {
    return !toolchain_.is_cross && !finder_.search().environments().in_conda_build;
  }
  // Where the compiler looks for headers, and the linker for libraries, unasked.
  [[nodiscard]] Strings implicit_include_dirs() const;
  [[nodiscard]] Strings implicit_link_dirs() const;

 private:
  std::string work_dir_;
  std::string views_dir_;
  Lookups lookups_;
  Settings settings_;
  Variables details_;
  Profile profile_;
  Toolchain toolchain_;
  Finder finder_;
  Reply reply_;
  std::map<std::string, Outcome> outcomes_;
  std::set<std::string> made_views_;
};

// True for a refusal that no linker would disagree with.
bool is_surely_broken(const Refusal& refusal);

}  // namespace clusterdetect
