#include "build/lookups/default_entries.h"

#include <algorithm>

#include "build/lookups/answers.h"
#include "core/base/path.h"
#include "core/resolve/pins.h"

namespace clusterdetect {
namespace {

// The files in which a project would look the package up: the ones that led here, and its modules.
Strings nearby_list_files(Project& project) {
  Host& host = project.host();
  Strings files = {project.detail("list_file")};
  Strings module_dirs = split(project.detail("module_path"), ";");
  for (std::string directory = project.detail("source_dir"); project.is_projects_own(directory);
       directory = parent_of(directory)) {
    add_once(files, directory + "/CMakeLists.txt");
    add_once(module_dirs, directory + "/cmake");
    if (directory == "/") break;
  }
  for (const auto& directory : module_dirs) {
    for (const auto& name :
         project.is_projects_own(directory) ? host.list(directory, "*.cmake") : Strings{})
      add_once(files, join_path(directory, name));
  }
  return files;
}

// Whether a command gives the entry a value, or finds its package.
bool provides_entry(const std::string& command, const Strings& arguments, const Package& package,
                    const std::string& entry) {
  if (arguments.empty()) return false;
  if (command == "find_package")
    return lower(arguments[0]) == package.key() && package.derived_entries.empty();
  if (command == "list")
    return arguments.size() > 1 && arguments[1] == entry && ends_with(arguments[0], "PEND");
  if (command == "set")
    return arguments[0] == entry && arguments.size() > 1 && arguments[1] != "\"\"" &&
           arguments[1] != "CACHE" && !contains(arguments[1], "$ENV{");
  const auto is_packages = [&package](const std::string& word) {
    const auto named = library_named(word);
    return package_of_header(word) == &package || (named && named->package == &package);
  };
  return (starts_with(command, "find_") &&
          (arguments[0] == entry ||
           std::any_of(arguments.begin(), arguments.end(), is_packages))) ||
         (starts_with(command, "pkg_") && starts_with(entry, arguments[0] + "_"));
}

bool has_own_way(Project& project, const Package& package, const std::string& entry) {
  for (const auto& file : nearby_list_files(project)) {
    std::string code;
    for (const auto& line : split(project.host().read_text(file).value_or(""), "\n"))
      code += line.substr(0, line.find('#')) + " ";
    const Strings pieces = split(code, "(");
    for (std::size_t i = 1; i < pieces.size(); ++i) {
      const std::string command =
          lower(pieces[i - 1].substr(pieces[i - 1].find_last_of(") \t") + 1));
      if (provides_entry(command, split(pieces[i].substr(0, pieces[i].find(')')), " \t"), package,
                         entry))
        return true;
    }
  }
  return false;
}

void answer_entry_of(Project& project, const Package& package, const EntryName& entry) {
  if (has_own_way(project, package, entry.name)) return;
  Lookup lookup;
  lookup.package = package.name;
  lookup.variable = entry.name;
  lookup.list_file = project.detail("list_file");
  lookup.label = "${" + entry.name + "}";
  if (entry.role == "include") {
    lookup.result = Result::kIncludeDirectory;
    lookup.name = package.header;
  } else if (package.derived_entries.empty()) {
    lookup.name = package.libraries[0] + (entry.role == "library" ? "" : "_" + entry.role);
  } else {
    lookup.result = Result::kFindPackage;
  }
  const auto index = add_lookup(project, lookup);
  if (!index || !project.lookups()[*index].copy) return;
  const Lookup& answered = project.lookups()[*index];
  const std::string value =
      answered.part() == Part::kWhole ? entry_value(*answered.copy, entry) : answered.value;
  if (!value.empty())
    project.reply().call("write", {package.name, entry.name, value,
                                   entry.role == "include" ? "PATH" : "FILEPATH", ""});
}

}  // namespace

void answer_entry(Project& project) {
  for (const auto& package : all_packages()) {
    for (const auto& entry : package.entries) {
      if (entry.name == project.detail("variable")) answer_entry_of(project, package, entry);
    }
  }
}

void write_default_entries(Project& project) {
  std::map<std::string, const Lookup*> used;
  for (const auto& lookup : project.lookups()) {
    if (lookup.result == Result::kFindPackage && lookup.described().derived_entries.empty())
      continue;
    const Lookup*& best = used[lookup.package];
    if (best == nullptr || (lookup.copy && (!best->copy || best->part() == Part::kHeader)))
      best = &lookup;
  }
  Scope scope = project.scope();
  scope.usual_packages = scope.named_packages = true;
  const Report report = detect(project.inputs(), Depth::kFirstUsable, scope);
  std::vector<CacheEntry> entries;
  for (const auto& entry : report.entries) {
    if (entry.package == nullptr || used.count(entry.package->name) == 0) entries.push_back(entry);
  }
  for (const auto& [name, lookup] : used) {
    // CMake's own module has written what it needs.
    if (!lookup->copy || !lookup->copy->usable() || lookup->result == Result::kFindPackage)
      continue;
    Outcome outcome;
    outcome.package = &lookup->described();
    outcome.chosen = lookup->copy;
    for (auto& entry : entries_of(outcome)) entries.push_back(std::move(entry));
  }
  for (const auto& entry : entries)
    project.reply().call("write_default", {entry.name, entry.value, entry.type});
}

}  // namespace clusterdetect
