#include "build/lookups/find_commands.h"

#include <unistd.h>

#include <algorithm>

#include "build/lookups/answers.h"
#include "build/lookups/neighbours.h"
#include "build/lookups/view.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

enum class Command { kFindPath, kFindFile, kFindLibrary };

// A kept result is a path, with this in front if the project's choice stood.
constexpr std::string_view kHeldMark = "held:";

struct FindCall {
  Command command = Command::kFindLibrary;
  Strings names;
  Strings suffixes = {""};
  bool is_restricted = false;
  bool is_required = false;
};

FindCall parse_find_call(Project& project) {
  FindCall call;
  const std::string command = project.detail("command");
  if (command != "find_library")
    call.command = command == "find_path" ? Command::kFindPath : Command::kFindFile;
  const Strings arguments = split(project.detail("arguments"), ";");
  const auto is_keyword = [](const std::string& word) {
    return has({"NAMES", "NAMES_PER_DIR", "HINTS", "PATHS", "PATH_SUFFIXES", "DOC", "REQUIRED",
                "OPTIONAL", "VALIDATOR", "REGISTRY_VIEW", "CMAKE_FIND_ROOT_PATH_BOTH",
                "ONLY_CMAKE_FIND_ROOT_PATH"},
               word) ||
           starts_with(word, "NO_");
  };
  Strings* list = &call.names;
  for (const auto& word : arguments) {
    if (is_keyword(word)) {
      list = word == "NAMES" ? &call.names : word == "PATH_SUFFIXES" ? &call.suffixes : nullptr;
    } else if (list != nullptr) {
      list->push_back(list == &call.suffixes ? tidy_path(word) : word);
    }
  }
  // In the short form, all but the first are places.
  if (std::none_of(arguments.begin(), arguments.end(), is_keyword)) call.names.resize(1);
  // FindPkgConfig says NO_DEFAULT_PATH for each -L, whoever wrote the .pc file.
  call.is_restricted = (has(arguments, "NO_DEFAULT_PATH") &&
                        !starts_with(project.detail("variable"), "pkgcfg_lib_")) ||
                       (has(arguments, "NO_CMAKE_FIND_ROOT_PATH") && project.toolchain().is_cross);
  call.is_required = has(arguments, "REQUIRED");
  return call;
}

// `path` is what the name has below a prefix or an include directory; `name` is its ending.
std::optional<Lookup> header_lookup(Command command, std::string path, const std::string& name) {
  const bool is_below_prefix = starts_with(path, "include/");
  if (is_below_prefix) path.erase(0, 8);
  const Package* package = package_of_header(path);
  if (package == nullptr) return {};
  Lookup lookup;
  lookup.package = package->name;
  lookup.name = path;
  lookup.result = command == Command::kFindFile ? Result::kHeaderFile
                  : name.size() > path.size()   ? Result::kPrefix
                                                : Result::kIncludeDirectory;
  if (name.size() < path.size()) lookup.suffix = path.substr(0, path.size() - name.size() - 1);
  return lookup;
}

std::optional<Lookup> library_lookup(Project& project, const FindCall& call,
                                     const std::string& name) {
  const auto named = library_named(name);
  if (!named || (call.command != Command::kFindLibrary && named->file_name.empty())) return {};
  Lookup lookup;
  lookup.package = named->package->name;
  lookup.result =
      call.command == Command::kFindPath ? Result::kLibraryDirectory : Result::kLibraryFile;
  lookup.name = named->name;
  lookup.file_name = named->file_name;
  lookup.linkage = named->linkage;
  const Strings endings = split(project.detail("library_suffixes"), ";");
  if (lookup.linkage == Linkage::kAny && !endings.empty() && endings[0] == ".a")
    lookup.linkage = has(endings, ".so") ? Linkage::kStaticFirst : Linkage::kStatic;
  // Where the configure would otherwise stop, a shared library is better than none.
  lookup.takes_shared = ends_with(name, "_static") && has(endings, ".so") &&
                        (call.is_required || project.detail("package_is_required") == "TRUE" ||
                         has(project.profile().prefers_static, lookup.package));
  return lookup;
}

// Each way in which the call may mean one of our files, in CMake's order.
std::vector<Lookup> readings_of(Project& project, const FindCall& call) {
  std::vector<Lookup> readings;
  for (const auto& name : call.names) {
    if (auto lookup = library_lookup(project, call, name)) readings.push_back(*lookup);
    for (const auto& suffix : call.command == Command::kFindLibrary ? Strings{} : call.suffixes) {
      if (auto lookup =
              header_lookup(call.command, suffix.empty() ? name : join_path(suffix, name), name))
        readings.push_back(*lookup);
    }
  }
  return readings;
}

// The reading that a result of the project's own stands for. Nothing if that is not our file.
std::optional<Lookup> reading_of_result(Project& project, const FindCall& call,
                                        const std::string& value) {
  for (const auto& name : call.names) {
    const std::string found = call.command == Command::kFindPath ? join_path(value, name) : value;
    if (call.command == Command::kFindPath && call.names.size() > 1 &&
        !project.host().is_file(found))
      continue;
    const std::string file = behind_view(project, found);
    const auto named = library_named(name_of(found));
    std::optional<Lookup> lookup = library_lookup(project, call, name);
    // A preset file may have any name. One that was found has the name that was asked for.
    if (lookup && named && named->name != lookup->name && call.names.size() > 1) continue;
    if (lookup && !named && call.names.size() > 1) continue;
    // verbs.h is ours if it was found in a directory named infiniband.
    const Strings parts = path_parts(file);
    for (std::size_t depth = path_parts(name).size();
         !lookup && call.command != Command::kFindLibrary && ends_with(file, "/" + name) &&
         depth < parts.size() && depth < 5;
         ++depth) {
      const std::string path =
          join({parts.end() - static_cast<std::ptrdiff_t>(depth), parts.end()}, "/");
      lookup = header_lookup(call.command, path, name);
      // A directory that merely has the package's name holds none of its headers.
      if (lookup && depth > path_parts(name).size() &&
          !project.host().is_file(file.substr(0, file.size() - lookup->name.size()) +
                                  lookup->described().header))
        lookup.reset();
    }
    if (!lookup) continue;
    lookup->own_file = file;
    lookup->own_value = lookup->result == Result::kLibraryFile ? file : value;
    return lookup;
  }
  return {};
}

// CMake tries CMAKE_FIND_ROOT_PATH before anything else. A sysroot there is only the target's
// system.
bool is_in_named_root(Project& project, const std::string& path) {
  const Strings roots =
      project.inputs().paths(project.inputs().variable("CMAKE_FIND_ROOT_PATH"), ";");
  return !is_within(path, project.toolchain().sysroot) &&
         std::any_of(roots.begin(), roots.end(),
                     [&path](const std::string& root) { return is_within(path, root); });
}

// The result that the project would have without us, and how it comes by that.
std::pair<std::string, Claim> own_result(Project& project, const FindCall& call) {
  const std::string found = project.detail("found");
  const std::string preset = project.detail("preset");
  const std::string owner = project.detail("preset_owner");
  const bool is_projects_default = project.is_projects_own(preset) && preset != found;
  if (!preset.empty() && (owner == "user" || owner == "project" || is_projects_default))
    return {preset, Claim::kPreset};
  // What the lookup would find again is the project's old result, and no choice of anybody's.
  if (owner == "inherited" && preset != found &&
      project.host().stat(preset).kind != FileKind::kAbsent)
    return {preset, Claim::kInherited};
  if (!found.empty() && call.is_restricted) return {found, Claim::kRestricted};
  if (!found.empty() && found == project.detail("found_by_hint")) return {found, Claim::kHint};
  const std::string record = project.detail("kept");
  const std::string kept = record.substr(std::min(record.find('/'), record.size()));
  const bool is_named = !found.empty() && (found == project.detail("found_by_search_path") ||
                                           is_in_named_root(project, found));
  if (!is_named && kept != found && project.host().stat(kept).kind != FileKind::kAbsent) {
    if (starts_with(record, kHeldMark)) return {kept, Claim::kRemembered};
    if (!project.detail("is_regeneration").empty()) return {kept, Claim::kDefaultPath};
  }
  return {found, is_named ? Claim::kSearchPath : Claim::kDefaultPath};
}

// True if some exported variable leads to the path, so that another shell may not find it.
bool is_due_to_environment(const std::string& path) {
  for (char** setting = environ; *setting != nullptr; ++setting) {
    const Strings parts = split(*setting, "=:;");
    if (parts.empty() || has({"HOME", "PWD", "OLDPWD", "TMPDIR"}, parts[0])) continue;
    for (const auto& part : parts) {
      const std::string prefix = prefix_of(tidy_path(part));
      if (starts_with(part, "/") && !is_system_prefix(prefix) && is_within(path, prefix))
        return true;
    }
  }
  return false;
}

// Plain CMake would keep such a result in the cache, where we work every lookup out again.
std::string record_to_keep(Project& project, const Lookup& lookup) {
  const bool is_remembered = !lookup.own_value.empty() &&
                             lookup.own_value != project.detail("found") &&
                             ends_with(project.detail("kept"), lookup.own_value);
  if (!is_remembered && !is_due_to_environment(lookup.own_value)) return {};
  const bool is_held = lookup.hold != Hold::kNone && lookup.value == lookup.own_value;
  if (lookup.claim == Claim::kRemembered && !is_held) return {};
  return std::string(is_held ? kHeldMark : "") + lookup.own_value;
}

}  // namespace

void answer_find_command(Project& project) {
  const FindCall call = parse_find_call(project);
  auto [value, claim] = own_result(project, call);
  // A preset list has the library among others. A bare name is answered at the end, with the rest.
  for (const auto& item : split(value, ";")) {
    if (!starts_with(value, "/") || contains(value, ";"))
      value = library_named(name_of(item)) || call.command != Command::kFindLibrary ? item : value;
  }
  if (!value.empty() && (!starts_with(value, "/") || contains(value, ";"))) return;
  std::vector<Lookup> readings;
  if (value.empty()) {
    readings = readings_of(project, call);
  } else if (auto reading = reading_of_result(project, call, value)) {
    readings = {*reading};
  }
  Lookups& lookups = project.lookups();
  const bool is_unfit = !project.detail("is_unfit").empty();
  if (is_unfit) lookups.pop_back();
  for (auto& lookup : readings) {
    lookup.variable = project.detail("variable");
    lookup.list_file = project.detail("list_file");
    lookup.label = project.detail("command") + "(" + lookup.variable + ")";
    lookup.claim = claim;
    lookup.is_unfit = is_unfit;
    lookup.is_restricted = value.empty() && call.is_restricted && !call.is_required;
    const auto index = add_lookup(project, lookup);
    if (!index) continue;
    const Lookup& answered = lookups[*index];
    if (answered.copy) {
      if (claim != Claim::kPreset && (claim != Claim::kInherited || answered.value != value)) {
        project.reply().call("answer", {answered.value, answered.copy->origin});
        project.reply().call("keep", {answered.variable, record_to_keep(project, answered)});
        keep_replaced_directory(project, answered);
      }
      return;
    }
    // Of the misses, only the last reading's counts, and only if we were free to answer.
    if (&lookup != &readings.back() || answered.is_restricted) lookups.pop_back();
  }
}

}  // namespace clusterdetect
