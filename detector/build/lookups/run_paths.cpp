#include "build/lookups/run_paths.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/policy/cautions.h"
#include "core/resolve/run_path.h"

namespace clusterdetect {
namespace {

class RunPathArrangement {
 public:
  RunPathArrangement(Project& project, Targets& targets, const Target& target, const Linked& linked)
      : project_(project), host_(project.host()), targets_(targets), target_(target), ours_(host_) {
    std::set<std::size_t> loaded = linked.lookups;
    loaded.insert(linked.opened.begin(), linked.opened.end());
    for (const std::size_t index : loaded) {
      Lookup& lookup = project.lookups()[index];
      if (!is_ours_to_arrange(project, lookup)) continue;
      opens_library_ = opens_library_ || linked.opened.count(index) > 0;
      lookups_.insert(&lookup);
      add_to_run_path(project, lookup, ours_);
    }
    for (const std::size_t index : linked.below) {
      Lookup& lookup = project.lookups()[index];
      for (const auto& runtime :
           is_ours_to_arrange(project, lookup) ? own_runtime_of(*lookup.copy) : Strings{}) {
        lookups_.insert(&lookup);
        ours_.add_directories({parent_of(runtime)});
        ours_.add_libraries({runtime});
      }
    }
  }

  void run() {
    if (ours_.libraries().empty()) return;
    const Strings& directories = ours_.directories();
    const Strings bystanders = protect_bystanders();
    // CMake builds the run path of the build tree itself, but only for what is linked, and it
    // leaves out what is on LIBRARY_PATH.
    const Strings& left_out = project_.toolchain().link_directories;
    const Strings& given = target_.get(Property::kBuildRpath);
    const bool is_left_out =
        std::find_first_of(directories.begin(), directories.end(), left_out.begin(),
                           left_out.end()) != directories.end();
    if (is_left_out || opens_library_ || !bystanders.empty() || !cornered_.empty() ||
        first_rival(given) != given.end()) {
      // These entries come before CMake's own, and must not hide what the project has just built.
      Strings entries;
      for (const Target* part : target_.closure) {
        if (part != &target_ && !part->is_imported && part->kind == TargetKind::kSharedLibrary)
          entries.push_back("$<TARGET_FILE_DIR:" + part->name + ">");
      }
      if (!cornered_.empty())
        entries.push_back(directory_of_links(project_.views_dir(), cornered_));
      append(entries, bystanders);
      append(entries, directories);
      extend(Property::kBuildRpath, entries);
    }
    Strings entries = protect_own_libraries();
    append(entries, bystanders);
    append(entries, directories);
    extend(Property::kInstallRpath, entries);
    beat_library_path();
  }

 private:
  [[nodiscard]] Strings::const_iterator first_rival(const Strings& directories) const {
    return std::find_if(
        directories.begin(), directories.end(),
        [this](const std::string& directory) { return ours_.has_rival(directory); });
  }

  // After the project's own entries, but before any that has another copy.
  void extend(Property run_path, const Strings& entries) {
    const Strings& present = target_.get(run_path);
    Strings extended(present.begin(), first_rival(present));
    for (const auto& entry : entries) add_once(extended, entry);
    for (const auto& entry : present) add_once(extended, entry);
    if (!entries.empty()) targets_.set(target_, run_path, extended);
  }

  // Gives the directories that must come first to keep the bystanders.
  Strings protect_bystanders() {
    Strings first;
    for (const auto& bystander : bystanders_of(project_, targets_, target_, ours_)) {
      if (bystander.protection == Protection::kOwnDirectory) {
        add_once(first, parent_of(bystander.file));
        continue;
      }
      const bool is_kept = bystander.protection == Protection::kLink;
      if (is_kept) cornered_[bystander.soname] = bystander.file;
      for (Lookup* lookup : lookups_)
        add_once(is_kept ? lookup->also_loaded_once_installed : lookup->also_loaded,
                 bystander.soname);
    }
    return first;
  }

  // An environment may hold another build of a library that the project builds and installs itself.
  // Gives the place where the project's is likely to be installed.
  [[nodiscard]] Strings protect_own_libraries() const {
    const auto has_namesake = [this](const Target* part) {
      const std::string name = part->output_name.empty() ? part->name : part->output_name;
      const auto has_it = [&](const std::string& directory) {
        return !host_.list(directory, "lib" + name + ".so*").empty();
      };
      return part != &target_ && !part->is_imported && part->kind == TargetKind::kSharedLibrary &&
             std::any_of(ours_.directories().begin(), ours_.directories().end(), has_it);
    };
    const std::string named = project_.detail("install_libdir");
    const std::string libdir = named.empty() ? "lib" : named;
    const bool is_absolute = starts_with(libdir, "/");
    if (std::none_of(target_.closure.begin(), target_.closure.end(), has_namesake) ||
        ours_.has_rival(is_absolute ? libdir
                                    : join_path(project_.detail("install_prefix"), libdir)))
      return {};
    if (is_absolute) return {libdir};
    return {target_.kind == TargetKind::kExecutable ? "$ORIGIN/../" + libdir : "$ORIGIN"};
  }

  // LD_LIBRARY_PATH beats a RUNPATH, but not the older RPATH.
  void beat_library_path() {
    const Strings exported =
        project_.inputs().paths(project_.inputs().environment("LD_LIBRARY_PATH"));
    const Strings& directories = ours_.directories();
    const auto rival = first_rival(exported);
    const auto ours = std::find_first_of(exported.begin(), exported.end(), directories.begin(),
                                         directories.end());
    if (rival == exported.end() || ours < rival) return;
    if (directories.empty()) {
      return project_.reply().warn({ours_.libraries().begin()->second +
                                    " is linked, but LD_LIBRARY_PATH will load the copy in " +
                                    *rival});
    }
    project_.reply().call("add_link_options", {target_.name, "LINKER:--disable-new-dtags"});
    for (Lookup* lookup : lookups_) {
      add_once(lookup->load_notes, "linked with --disable-new-dtags, so that " + *rival +
                                       " on LD_LIBRARY_PATH cannot replace it");
    }
  }

  Project& project_;
  Host& host_;
  Targets& targets_;
  const Target& target_;
  RunPath ours_;
  std::set<Lookup*> lookups_;
  bool opens_library_ = false;
  Variables cornered_;  // the bystanders that only a link protects, by SONAME
};

// The file that the linker takes for a word of the link line.
std::string linked_file(Project& project, const std::string& word) {
  if (starts_with(word, "/")) return word;
  for (const auto& directory : project.implicit_link_dirs()) {
    std::string file = directory + "/lib" + word.substr(starts_with(word, "-l") ? 2 : 0) + ".so";
    if (project.host().is_file(file)) return file;
  }
  return {};
}

}  // namespace

void add_to_run_path(Project& project, const Lookup& lookup, RunPath& run_path) {
  run_path.add_directories(runtime_dirs_of(project.finder(), *lookup.copy));
  run_path.add_libraries({lookup.part() == Part::kHeader ? lookup.copy->library : lookup.file});
  run_path.add_libraries(lookup.copy->link_libraries);
}

std::vector<Bystander> bystanders_of(Project& project, const Targets& targets, const Target& target,
                                     const RunPath& run_path) {
  std::vector<Bystander> bystanders;
  if (run_path.directories().empty()) return bystanders;
  for (const Target* part : target.closure) {
    Strings words = flag_words(
        part->get(part == &target ? Property::kLinkLibraries : Property::kInterfaceLinkLibraries));
    append(words, part->get(Property::kLocation));
    for (const auto& word : words) {
      if (targets.named(word) != nullptr) continue;
      if (auto bystander = run_path.bystander(linked_file(project, word)))
        bystanders.push_back(std::move(*bystander));
    }
  }
  return bystanders;
}

void arrange_run_paths(Project& project, Targets& targets, const LinkedLookups& linked) {
  if (!project.writes_run_paths()) return;
  for (const auto& target : targets.all()) {
    if (target.is_linked() && linked.count(&target) > 0)
      RunPathArrangement(project, targets, target, linked.at(&target)).run();
  }
}

}  // namespace clusterdetect
