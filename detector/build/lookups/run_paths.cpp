#include "build/lookups/run_paths.h"

#include <algorithm>

#include "build/lookups/view.h"
#include "core/base/path.h"
#include "core/policy/cautions.h"
#include "core/resolve/run_path.h"

namespace clusterdetect {
namespace {

class RunPathArrangement {
 public:
  RunPathArrangement(Project& project, Targets& targets, const Target& target, const Linked& linked)
      : project_(project), host_(project.host()), targets_(targets), target_(target) {
    std::set<std::size_t> loaded = linked.lookups;
    loaded.insert(linked.opened.begin(), linked.opened.end());
    for (const std::size_t index : loaded) {
      Lookup& lookup = project.lookups()[index];
      if (!is_ours_to_arrange(project, lookup)) continue;
      opens_library_ = opens_library_ || linked.opened.count(index) > 0;
      for (const auto& directory : runtime_dirs_of(project.finder(), *lookup.copy))
        add_once(directories_, directory);
      add_libraries(lookup, {lookup.part() == Part::kHeader ? lookup.copy->library : lookup.file});
      add_libraries(lookup, lookup.copy->link_libraries);
    }
    for (const std::size_t index : linked.below) {
      Lookup& lookup = project.lookups()[index];
      for (const auto& runtime :
           is_ours_to_arrange(project, lookup) ? own_runtime_of(*lookup.copy) : Strings{}) {
        add_once(directories_, parent_of(runtime));
        add_libraries(lookup, {runtime});
      }
    }
  }

  void run() {
    if (libraries_.empty()) return;
    const Strings bystanders = protect_other_libraries();
    // CMake builds the run path of the build tree itself, but only for what is linked, and it
    // leaves out what is on LIBRARY_PATH.
    const Strings& left_out = project_.toolchain().link_directories;
    const Strings& given = target_.get(Property::kBuildRpath);
    const bool is_left_out =
        std::find_first_of(directories_.begin(), directories_.end(), left_out.begin(),
                           left_out.end()) != directories_.end();
    if (is_left_out || opens_library_ || !bystanders.empty() || !cornered_.empty() ||
        first_rival(given) != given.end()) {
      // These entries come before CMake's own, and must not hide what the project has just built.
      Strings entries;
      for (const Target* part : target_.closure) {
        if (part != &target_ && !part->is_imported && part->kind == TargetKind::kSharedLibrary)
          entries.push_back("$<TARGET_FILE_DIR:" + part->name + ">");
      }
      if (!cornered_.empty()) entries.push_back(directory_of_links(project_, cornered_));
      append(entries, bystanders);
      append(entries, directories_);
      extend(Property::kBuildRpath, entries);
    }
    Strings entries = bystanders;
    append(entries, directories_);
    extend(Property::kInstallRpath, entries);
    beat_library_path();
  }

 private:
  void add_libraries(Lookup& lookup, const Strings& files) {
    lookups_.insert(&lookup);
    for (const auto& file : files) {
      const std::string soname =
          starts_with(file, "/") ? project_.finder().loader().binary(file).soname : "";
      if (!soname.empty()) libraries_[soname] = file;
    }
  }

  [[nodiscard]] bool has_rival(const std::string& directory) const {
    return std::any_of(libraries_.begin(), libraries_.end(), [&](const auto& library) {
      const std::string other = join_path(directory, library.first);
      return host_.is_file(other) && !host_.same_file(other, library.second) &&
             !host_.same_file(other, join_path(parent_of(library.second), library.first));
    });
  }

  [[nodiscard]] Strings::const_iterator first_rival(const Strings& directories) const {
    return std::find_if(directories.begin(), directories.end(),
                        [this](const std::string& directory) { return has_rival(directory); });
  }

  // After the project's own entries, but before any that has another copy.
  void extend(Property run_path, const Strings& entries) {
    const Strings& present = target_.get(run_path);
    Strings extended(present.begin(), first_rival(present));
    for (const auto& entry : entries) add_once(extended, entry);
    for (const auto& entry : present) add_once(extended, entry);
    if (!entries.empty()) targets_.set(target_, run_path, extended);
  }

  // The file that the linker takes for a word of the link line.
  [[nodiscard]] std::string linked_file(const std::string& word) const {
    if (starts_with(word, "/")) return word;
    for (const auto& directory : project_.implicit_link_dirs()) {
      std::string file = directory + "/lib" + word.substr(starts_with(word, "-l") ? 2 : 0) + ".so";
      if (host_.is_file(file)) return file;
    }
    return {};
  }

  // True if our libraries load one of this name themselves, and so may need their own copy of it.
  [[nodiscard]] bool is_needed(const std::string& soname) const {
    Strings files;
    for (const auto& library : libraries_) files.push_back(library.second);
    for (std::size_t i = 0; i < files.size(); ++i) {
      const std::string file = files[i];
      for (const auto& needed : Strings(project_.finder().loader().binary(file).needed)) {
        if (needed == soname) return true;
        const std::string beside = join_path(parent_of(file), needed);
        if (host_.is_file(beside)) add_once(files, beside);
      }
    }
    return false;
  }

  // A run path to an environment would also load its copy of zlib, where the system's is linked.
  // Gives the directories that prevent that by coming first, as far as they can without harm.
  Strings protect_other_libraries() {
    Strings first;
    for (const Target* part :
         directories_.empty() ? std::vector<const Target*>{} : target_.closure) {
      Strings words = flag_words(part->get(part == &target_ ? Property::kLinkLibraries
                                                            : Property::kInterfaceLinkLibraries));
      append(words, part->get(Property::kLocation));
      for (const auto& word : words) {
        const std::string file = targets_.named(word) == nullptr ? linked_file(word) : "";
        const std::string soname =
            host_.is_file(file) ? project_.finder().loader().binary(file).soname : "";
        if (soname.empty() || libraries_.count(soname) > 0) continue;
        for (const auto& directory : directories_) {
          const std::string other = join_path(directory, soname);
          if (!host_.is_file(other) || host_.same_file(other, file)) continue;
          const std::string home = parent_of(host_.real_path(file));
          if (!has_rival(home)) {
            add_once(first, home);
            continue;
          }
          const bool can_be_kept = is_system_prefix(prefix_of(home)) && !is_needed(soname);
          if (can_be_kept) cornered_[soname] = host_.real_path(file);
          for (Lookup* lookup : lookups_)
            add_once(can_be_kept ? lookup->also_loaded_once_installed : lookup->also_loaded,
                     soname);
        }
      }
    }
    return first;
  }

  // LD_LIBRARY_PATH beats a RUNPATH, but not the older RPATH.
  void beat_library_path() {
    const Strings exported =
        project_.inputs().paths(project_.inputs().environment("LD_LIBRARY_PATH"));
    const auto rival = first_rival(exported);
    const auto ours = std::find_first_of(exported.begin(), exported.end(), directories_.begin(),
                                         directories_.end());
    if (rival == exported.end() || ours < rival) return;
    if (directories_.empty()) {
      return project_.reply().warn({libraries_.begin()->second +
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
  std::set<Lookup*> lookups_;
  Strings directories_;
  bool opens_library_ = false;
  Variables libraries_;  // the files that must load, by SONAME
  Variables cornered_;   // other libraries whose own directory has a rival to one of those
};

}  // namespace

void arrange_run_paths(Project& project, Targets& targets, const LinkedLookups& linked) {
  if (!project.writes_run_paths()) return;
  for (const auto& target : targets.all()) {
    if (target.is_linked() && linked.count(&target) > 0)
      RunPathArrangement(project, targets, target, linked.at(&target)).run();
  }
}

}  // namespace clusterdetect
