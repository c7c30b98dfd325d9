#include "build/lookups/yielding.h"

#include <algorithm>

#include "build/lookups/answers.h"
#include "build/lookups/run_paths.h"
#include "core/base/path.h"
#include "core/policy/cautions.h"

namespace clusterdetect {
namespace {

// True if the directory has another file under the name by which `library` is loaded.
bool has_other_copy(Project& project, const std::string& directory, const std::string& library) {
  if (!starts_with(library, "/")) return false;
  const std::string& soname = project.finder().loader().binary(library).soname;
  const std::string other = join_path(directory, soname);
  return !soname.empty() && project.host().is_file(other) &&
         !project.host().same_file(other, library);
}

// The loader takes the first directory that has a name, so no order serves two libraries that each
// lie beside another copy of the other.
std::string conflict_with_neighbour(Project& project, const Lookup& ours, const Linked& linked) {
  for (const std::size_t index : linked.lookups) {
    const Lookup& other = project.lookups()[index];
    if (other.package == ours.package || !starts_with(other.file, "/") ||
        !has_other_copy(project, parent_of(project.host().real_path(other.file)), ours.file))
      continue;
    for (const auto& directory : runtime_dirs_of(project.finder(), *ours.copy)) {
      if (has_other_copy(project, directory, other.file))
        return "a run path to it would replace " + other.file;
    }
  }
  return {};
}

std::string conflict_with_loader(Project& project, const Target& target, const Lookup& ours) {
  if (!target.skips_run_path) return {};
  Strings directories = project.inputs().paths(project.inputs().environment("LD_LIBRARY_PATH"));
  append(directories, default_library_directories(project.toolchain().architecture, ""));
  for (const auto& directory : directories) {
    if (project.host().same_file(directory, parent_of(ours.file))) break;
    if (has_other_copy(project, directory, ours.file))
      return target.name + " gets no run path, and would load the copy in " + directory;
  }
  return {};
}

// The links that protect a bystander in the build tree are of no use to an installed program.
std::string conflict_with_bystander(Project& project, const Targets& targets, const Target& target,
                                    const Lookup& ours) {
  RunPath run_path(project.host());
  add_to_run_path(project, ours, run_path);
  for (const auto& bystander : bystanders_of(project, targets, target, run_path)) {
    const bool is_replaced =
        bystander.protection == Protection::kNone ||
        (bystander.protection == Protection::kLink && !project.detail("installs").empty());
    if (is_replaced && !library_named(bystander.soname) && bystander.is_harmed(project.host()))
      return "a run path to it would load " + bystander.substitute + ", which lacks symbols of " +
             bystander.file;
  }
  return {};
}

// A header that we answered must not meet a library that the project names by its path.
void yield_to_named_paths(Project& project, const LinkedLookups& linked, const Package& package) {
  std::string named;
  for (const auto& entry : linked) {
    for (const std::size_t index : entry.second.lookups) {
      const Lookup& lookup = project.lookups()[index];
      if (lookup.package != package.name) continue;
      if (!lookup.list_file.empty()) return;
      named = lookup.file;
    }
  }
  if (!named.empty()) withdraw_answers(project, package, "the project links " + named);
}

// True if the library would stay on a link line, in an imported target of another directory.
bool is_beyond_recall(const Targets& targets, const std::string& library) {
  return std::any_of(targets.all().begin(), targets.all().end(), [&library](const Target& target) {
    return !target.is_in_reach &&
           (has(target.get(Property::kLocation), library) ||
            has(flag_words(target.get(Property::kInterfaceLinkLibraries)), library));
  });
}

bool yield_to_run_paths(Project& project, const Targets& targets, const LinkedLookups& linked) {
  for (const auto& [target, links] : linked) {
    for (const std::size_t index : target->is_linked() ? links.lookups : std::set<std::size_t>{}) {
      const Lookup& lookup = project.lookups()[index];
      if (!is_ours_to_arrange(project, lookup) || !lookup.own_copy) continue;
      std::string conflict = conflict_with_neighbour(project, lookup, links);
      if (conflict.empty()) conflict = conflict_with_loader(project, *target, lookup);
      if (conflict.empty()) conflict = conflict_with_bystander(project, targets, *target, lookup);
      if (!conflict.empty() && !is_beyond_recall(targets, lookup.file) &&
          withdraw_answers(project, lookup.described(), conflict))
        return true;
    }
  }
  return false;
}

}  // namespace

void yield_where_needed(Project& project, const Targets& targets, const LinkedLookups& linked) {
  for (const auto& package : all_packages()) yield_to_named_paths(project, linked, package);
  // One package that goes back to the system's copy may take the next one with it.
  while (project.writes_run_paths() && yield_to_run_paths(project, targets, linked)) {
  }
}

}  // namespace clusterdetect
