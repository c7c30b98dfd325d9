#include "build/lookups/answers.h"

#include <algorithm>

#include "build/lookups/view.h"
#include "core/base/path.h"
#include "core/render/summary.h"
#include "core/resolve/pins.h"
#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

bool is_whole(const Install& install) {
  return !install.include_dir.empty() && !install.library.empty();
}

std::string own_include_dir(const Lookup& lookup) {
  return lookup.own_file.substr(0, lookup.own_file.size() - lookup.name.size() - 1);
}

bool is_of_install(Project& project, const Lookup& lookup, const Install& install) {
  Host& host = project.host();
  if (lookup.part() == Part::kHeader)
    return host.same_file(lookup.own_file, join_path(install.include_dir, lookup.name));
  return host.same_file(parent_of(host.real_path(lookup.own_file)),
                        parent_of(host.real_path(install.library)));
}

// Projects name the system's directories and the CUDA toolkit just in case, and mean no choice.
bool is_in_usual_place(Project& project, const Install& copy) {
  const std::string& sysroot = project.toolchain().sysroot;
  if (is_system_prefix(is_within(copy.prefix, sysroot)
                           ? tidy_path("/" + copy.prefix.substr(sysroot.size()))
                           : copy.prefix))
    return true;
  Host& host = project.host();
  const std::string prefix = host.real_path(copy.prefix);
  Strings toolkits = {project.finder().cuda().root, project.detail("toolkit"), "/usr/local/cuda"};
  for (const auto& name : cuda_root_names()) {
    for (const auto& given : project.inputs().all_given(name)) {
      const std::string path = project.inputs().path(given.value);
      toolkits.push_back(host.is_file(path) ? prefix_of(parent_of(path)) : path);
    }
  }
  for (const auto& toolkit : toolkits) {
    const std::string root = toolkit.empty() ? "" : host.real_path(toolkit);
    if (!root.empty() && (prefix == root || is_within(prefix, root + "/targets"))) return true;
  }
  return host.is_file(join_path(copy.include_dir, "cuda_runtime.h")) &&
         !is_conda_environment(host, copy.prefix);
}

// A remembered result stands as a remembered variable does: see policy/memory.h.
bool has_no_rival(Project& project, const Install& detected) {
  return detected.tier == Tier::kSystem || is_system_prefix(detected.prefix) ||
         project.detail("is_regeneration") == "TRUE";
}

Hold weigh_own_result(Project& project, const Lookup& lookup) {
  const Install& own = *lookup.own_copy;
  const bool can_serve =
      lookup.detected && !lookup.is_unfit && !file_for(project, lookup, *lookup.detected).empty();
  if (lookup.detected && !lookup.is_unfit && is_of_install(project, lookup, *lookup.detected))
    return Hold::kNone;
  if (lookup.claim == Claim::kPreset) return Hold::kChosen;
  if (is_surely_broken(own.refusal)) return Hold::kNone;
  if (lookup.claim == Claim::kRestricted || project.is_projects_own(lookup.own_file))
    return Hold::kChosen;
  // An archive that the project asked for and found beats our shared library.
  if (!can_serve || (lookup.linkage == Linkage::kStatic &&
                     !ends_with(file_for(project, lookup, *lookup.detected), ".a")))
    return Hold::kOnlyCopy;
  if (lookup.claim == Claim::kHint && !is_in_usual_place(project, own)) {
    return own.usable() ? Hold::kChosen : is_whole(own) ? Hold::kNone : Hold::kHalf;
  }
  const bool stands =
      (lookup.claim == Claim::kInherited &&
       !is_selected_now(project.inputs(), lookup.described())) ||
      (lookup.claim == Claim::kRemembered && has_no_rival(project, *lookup.detected)) ||
      (lookup.claim == Claim::kSearchPath && lookup.detected->tier > Tier::kPrefixPath &&
       !is_in_usual_place(project, own));
  return stands && own.usable() ? Hold::kChosen : Hold::kNone;
}

// Works out the answers to all lookups of one package.
//
// A lookup that holds gets its own result, and leads the others in its file to the same install.
// It also leads those in other files if it cannot do without them, or if it is the only copy that
// will do. Every other lookup gets the detected copy.
class Reconciliation {
 public:
  Reconciliation(Project& project, const std::string& package) : project_(project) {
    for (auto& lookup : project.lookups()) {
      if (lookup.package == package) all_.push_back(&lookup);
    }
  }

  void run() {
    for (Lookup* lookup : all_) {
      const std::string before = lookup->value;
      answer(*lookup);
      if (before.empty() || before == lookup->value) continue;
      add_once(lookup->earlier_values, before);
      if (!lookup->variable.empty())
        project_.reply().call("revise", {lookup->variable, before, lookup->value});
    }
  }

 private:
  [[nodiscard]] bool holds(const Lookup& lookup) const {
    if (lookup.hold != Hold::kHalf) return lookup.hold != Hold::kNone;
    // Half an install gives way as soon as the other half must be ours.
    return std::none_of(all_.begin(), all_.end(), [&lookup](const Lookup* other) {
      return other->list_file == lookup.list_file && other->part() != lookup.part() &&
             other->hold == Hold::kNone && !other->is_restricted &&
             (lookup.part() == Part::kHeader || other->own_file.empty());
    });
  }

  [[nodiscard]] bool file_asks_for(const std::string& list_file, Part part) const {
    return std::any_of(all_.begin(), all_.end(), [&](const Lookup* other) {
      return other->list_file == list_file && other->part() == part;
    });
  }

  [[nodiscard]] const Lookup* leader_of(const Lookup& lookup) const {
    const Lookup* best = nullptr;
    int best_rank = 0;
    for (const Lookup* other : all_) {
      if (!holds(*other) || lookup.result == Result::kFindPackage) continue;
      const bool is_near = other->list_file == lookup.list_file;
      const bool is_other_half = !file_asks_for(other->list_file, lookup.part()) &&
                                 !file_asks_for(lookup.list_file, other->part());
      if (!is_near && !is_other_half && other->hold != Hold::kOnlyCopy &&
          other->claim != Claim::kPreset)
        continue;
      if (!is_near && !is_other_half && project_.is_projects_own(other->own_file)) continue;
      const int rank = 1 + (is_near ? 2 : 0) + (other->part() != Part::kHeader ? 1 : 0);
      if (rank > best_rank) std::tie(best, best_rank) = std::pair(other, rank);
    }
    return best;
  }

  // Whether the detected copy can supply what the leader's half lacks.
  [[nodiscard]] bool completes(const Lookup& leader, const Lookup& lookup) const {
    const bool has_header = leader.part() == Part::kHeader;
    if (has_header == (lookup.part() == Part::kHeader)) return !has_header;
    const Install& own = *leader.own_copy;
    const Install& detected = *lookup.detected;
    const Install pair = project_.finder().examine_copy(
        lookup.described(), has_header ? own.include_dir : detected.include_dir,
        has_header ? detected.library : own.library);
    return pair.usable();
  }

  bool take(Lookup& lookup, const Install& install) const {
    lookup.file = file_for(project_, lookup, install);
    if (lookup.file.empty()) return false;
    lookup.copy = install;
    const Package& package = lookup.described();
    // The archive beside a shared library has needs of its own.
    if (lookup.part() == Part::kLibrary && has(package.libraries, lookup.name) &&
        ends_with(lookup.file, ".a") != install.is_static) {
      Install variant = project_.finder().examine_copy(package, install.include_dir, lookup.file);
      if (install.usable() && !variant.usable()) return false;
      variant.origin = install.origin;
      variant.tier = install.tier;
      lookup.copy = std::move(variant);
    }
    const bool is_same = project_.host().same_file(lookup.file, lookup.own_file);
    lookup.value =
        is_same && lookup.result != Result::kLinkName ? lookup.own_value : value_of(lookup);
    return true;
  }

  static void keep_own(Lookup& lookup) {
    lookup.copy = lookup.own_copy;
    lookup.file = lookup.own_file;
    lookup.value = lookup.own_value;
  }

  void answer(Lookup& lookup) const {
    if (holds(lookup)) return keep_own(lookup);
    const Lookup* leader = leader_of(lookup);
    const bool has_own = lookup.own_copy && !is_surely_broken(lookup.own_copy->refusal);
    if (leader != nullptr && is_whole(*leader->own_copy) && !lookup.is_restricted &&
        take(lookup, *leader->own_copy))
      return;
    if (leader != nullptr && has_own) return keep_own(lookup);
    const bool may_detect =
        lookup.detected && !lookup.is_unfit && !lookup.is_restricted &&
        (leader == nullptr || (!is_whole(*leader->own_copy) && completes(*leader, lookup)));
    if (may_detect && take(lookup, *lookup.detected)) return;
    keep_own(lookup);
  }

  [[nodiscard]] std::string value_of(const Lookup& lookup) const {
    const Package& package = lookup.described();
    const Install& copy = *lookup.copy;
    if (lookup.result == Result::kLibraryDirectory) {
      return is_system_prefix(copy.prefix) || !ends_with(lookup.file_name, ".so")
                 ? parent_of(lookup.file)
                 : View(project_, package, copy).lib();
    }
    if (lookup.result == Result::kPkgConfig)
      return View(project_, package, copy).lib() + "/pkgconfig";
    if (lookup.part() != Part::kHeader) return lookup.file;
    const std::string directory = include_dir_for(
        project_, package, copy, lookup.own_file.empty() ? "" : own_include_dir(lookup));
    if (lookup.result == Result::kPrefix) return parent_of(directory);
    return join_path(directory, lookup.result == Result::kHeaderFile ? lookup.name : lookup.suffix);
  }

  Project& project_;
  std::vector<Lookup*> all_;
};

// Lookups in one file, and what comes at the end, stay with the copy that was detected first.
const Lookup* earlier_detection(Project& project, const Lookup& lookup) {
  for (const auto& other : project.lookups()) {
    if (other.package == lookup.package && other.detected && other.result != Result::kFindPackage &&
        (other.list_file == lookup.list_file || lookup.variable.empty())) {
      return &other;
    }
  }
  return nullptr;
}

}  // namespace

bool withdraw_answers(Project& project, const Package& package, const std::string& cause) {
  bool has_changed = false;
  for (auto& lookup : project.lookups()) {
    if (lookup.package != package.name || lookup.hold != Hold::kNone || !lookup.own_copy ||
        !lookup.own_copy->usable() || !lookup.detected || lookup.detected->tier <= Tier::kHint ||
        project.host().same_file(lookup.file, lookup.own_file))
      continue;
    lookup.hold = Hold::kOnlyCopy;
    lookup.withdrawn_because = cause;
    has_changed = true;
  }
  if (has_changed) Reconciliation(project, package.name).run();
  return has_changed;
}

Install examine_own_result(Project& project, const Lookup& lookup) {
  const Package& package = lookup.described();
  const bool is_header = lookup.part() == Part::kHeader;
  const auto named = library_named(name_of(lookup.own_file));
  // A sibling stands for the main library beside it.
  const bool is_sibling = named && has(package.siblings, named->name);
  const std::string library = is_header    ? ""
                              : is_sibling ? parent_of(lookup.own_file)
                                           : lookup.own_file;
  Install copy =
      project.finder().examine_copy(package, is_header ? own_include_dir(lookup) : "", library);
  if (is_header && copy.include_dir.empty()) copy.include_dir = own_include_dir(lookup);
  if (!is_header && copy.library.empty()) copy.library = lookup.own_file;
  copy.origin = lookup.label;
  return copy;
}

std::string file_for(Project& project, const Lookup& lookup, const Install& install) {
  Host& host = project.host();
  if (lookup.part() == Part::kHeader) {
    const std::string header = join_path(install.include_dir, lookup.name);
    return !install.include_dir.empty() && host.is_file(header) ? header : "";
  }
  if (install.library.empty()) return {};
  const Package& package = lookup.described();
  const std::string directory = parent_of(install.library);
  if (lookup.result == Result::kFindPackage) return install.library;
  if (lookup.result == Result::kPkgConfig) {
    const Strings named = read_pkg_config(host, directory + "/pkgconfig", lookup.name).libraries;
    if (!named.empty() && has(package.siblings, named[0])) {
      const std::string sibling =
          directory + "/lib" + named[0] + (install.is_static ? ".a" : ".so");
      return host.is_file(sibling) ? sibling : "";
    }
    // Of several names, each stands for one vendor's build.
    const Strings& names = package.search_hints.pkg_config_names;
    const bool is_general = lookup.name == package.key() || names == Strings{lookup.name};
    return is_general || !named.empty() ? install.library : "";
  }
  const bool is_main =
      lookup.name == package.libraries[0] || lookup.name == package.libraries[0] + "_static";
  // A wheel has libnccl.so.2 alone, which does as well as libnccl.so unless the name matters.
  if (!lookup.file_name.empty() &&
      (!is_main || lookup.file_name != "lib" + lookup.name + ".so" || install.is_static)) {
    return host.is_file(join_path(directory, lookup.file_name))
               ? join_path(directory, lookup.file_name)
               : "";
  }
  const std::string stem = directory + "/lib" + (is_main ? package.libraries[0] : lookup.name);
  const Strings shared = {is_main && !install.is_static ? install.library : stem + ".so"};
  const Strings archives = {is_main && install.is_static ? install.library : stem + ".a",
                            stem + "_static.a"};
  const bool is_static_first = lookup.linkage != Linkage::kAny || install.is_static;
  Strings files = is_static_first ? archives : shared;
  if (lookup.linkage != Linkage::kStatic || lookup.takes_shared)
    append(files, is_static_first ? shared : archives);
  const auto found = std::find_if(files.begin(), files.end(),
                                  [&host](const std::string& file) { return host.is_file(file); });
  return found == files.end() ? "" : *found;
}

std::string include_dir_for(Project& project, const Package& package, const Install& install,
                            const std::string& replaces) {
  Host& host = project.host();
  const Strings implicit = project.implicit_include_dirs();
  const auto brings_more = [&](const std::string& directory) {
    return !directory.empty() && !has(implicit, directory) &&
           has_other_headers(host, package, directory);
  };
  // The project may count on the other headers of the directory that it would have found.
  if (brings_more(replaces)) return View(project, package, install, replaces).include();
  return brings_more(install.include_dir) ? View(project, package, install).include()
                                          : install.include_dir;
}

std::optional<std::size_t> add_lookup(Project& project, Lookup lookup) {
  const Package& package = lookup.described();
  if (!lookup.own_file.empty()) {
    lookup.own_copy = examine_own_result(project, lookup);
    // Somebody else's library of the same name.
    if (lookup.own_copy->refusal.reason == Reason::kMissingSymbol &&
        lookup.claim < Claim::kRestricted && !project.is_projects_own(lookup.own_file))
      return {};
  }
  const Outcome* outcome = nullptr;
  if (const Lookup* earlier = earlier_detection(project, lookup)) {
    lookup.detected = earlier->detected;
  } else {
    outcome = &project.detect_package(package);
    if (outcome->refusal.reason == Reason::kDisabled) return {};
    lookup.detected = outcome->chosen;
    lookup.miss = outcome->refusal;
    lookup.is_unfit =
        lookup.is_unfit || (lookup.own_copy && outcome->unmet_preference.reason != Reason::kNone);
    if (lookup.detected) append(lookup.detected->notes, outcome->notes);
  }
  if (lookup.own_copy) lookup.hold = weigh_own_result(project, lookup);
  project.lookups().push_back(std::move(lookup));
  Reconciliation(project, package.name).run();
  // The project may be about to stop, and then there is no summary.
  const Lookup& added = project.lookups().back();
  if (outcome != nullptr && !outcome->chosen && !added.copy && !added.is_restricted &&
      project.detail("is_quiet").empty()) {
    project.reply().call("say_if_new", {package.name, word_for(outcome->refusal.reason),
                                        "ClusterDetect: " + added.label + " has no answer\n" +
                                            join(package_lines({}, *outcome, false), "\n")});
  }
  return project.lookups().size() - 1;
}

}  // namespace clusterdetect
