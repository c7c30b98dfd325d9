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

struct Call {
  std::string command;
  Strings arguments;
};

// Roughly the commands of a list file. What follows a nested parenthesis is lost.
std::vector<Call> calls_in(Project& project, const std::string& file) {
  std::string code;
  for (const auto& line : split(project.host().read_text(file).value_or(""), "\n"))
    code += line.substr(0, line.find('#')) + " ";
  const Strings pieces = split(code, "(");
  std::vector<Call> calls;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    calls.push_back({lower(pieces[i - 1].substr(pieces[i - 1].find_last_of(") \t") + 1)),
                     split(pieces[i].substr(0, pieces[i].find(')')), " \t")});
  }
  return calls;
}

bool is_unset_environment(Project& project, const std::string& word) {
  const auto start = word.find("$ENV{");
  return start != std::string::npos &&
         project.inputs()
             .environment(word.substr(start + 5, word.find('}', start) - start - 5))
             .empty();
}

bool is_lookup(const Call& call) {
  return has({"find_path", "find_file", "find_library", "pkg_check_modules", "pkg_search_module"},
             call.command);
}

// Whether a command gives the entry a value.
bool provides_entry(Project& project, const Call& call, const Package& package,
                    const std::string& entry) {
  const auto& [command, arguments] = call;
  if (arguments.empty()) return false;
  if (command == "list")
    return arguments.size() > 1 && arguments[1] == entry && ends_with(arguments[0], "PEND");
  if (command == "set")
    return arguments[0] == entry && arguments.size() > 1 && arguments[1] != "\"\"" &&
           arguments[1] != "CACHE" && !is_unset_environment(project, arguments[1]);
  const auto is_packages = [&package](const std::string& word) {
    const auto named = library_named(word);
    return package_of_header(word) == &package || (named && named->package == &package);
  };
  return (starts_with(command, "find_") && !starts_with(command, "find_package") &&
          (arguments[0] == entry ||
           std::any_of(arguments.begin(), arguments.end(), is_packages))) ||
         (starts_with(command, "pkg_") && starts_with(entry, arguments[0] + "_"));
}

// True if the project builds a copy of its own in the branch of an if() where the entry is empty.
bool falls_back_to_bundle(const std::vector<Call>& calls, const std::string& entry) {
  enum class Branch { kUnrelated, kGiven, kEmpty };
  std::vector<Branch> open;
  for (const auto& [command, arguments] : calls) {
    if (command == "if") {
      open.push_back(!has(arguments, entry)  ? Branch::kUnrelated
                     : arguments[0] == "NOT" ? Branch::kEmpty
                                             : Branch::kGiven);
    } else if (open.empty()) {
      continue;
    } else if (command == "endif") {
      open.pop_back();
    } else if (command == "else" && open.back() != Branch::kUnrelated) {
      open.back() = open.back() == Branch::kGiven ? Branch::kEmpty : Branch::kGiven;
    } else if (std::count(open.begin(), open.end(), Branch::kEmpty) > 0 &&
               (has({"add_subdirectory", "externalproject_add"}, command) ||
                starts_with(command, "fetchcontent_"))) {
      return true;
    }
  }
  return false;
}

bool has_own_way(Project& project, const Package& package, const std::string& entry) {
  const std::string reader = project.detail("list_file");
  const bool is_read_by_module = starts_with(name_of(reader), "Find");
  for (const auto& file : nearby_list_files(project)) {
    const std::vector<Call> calls = calls_in(project, file);
    for (const auto& call : calls) {
      const bool finds_package = call.command == "find_package" && !call.arguments.empty() &&
                                 lower(call.arguments[0]) == package.key() &&
                                 package.derived_entries.empty();
      // A module may build its names from variables, so any lookup there counts.
      if (provides_entry(project, call, package, entry) ||
          (is_read_by_module ? file == reader && (is_lookup(call) || finds_package)
                             : finds_package))
        return true;
    }
    if (falls_back_to_bundle(calls, entry)) return true;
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
  if (entry.role == Role::kInclude) {
    lookup.result = Result::kIncludeDirectory;
    lookup.name = package.header;
  } else if (package.derived_entries.empty()) {
    lookup.name =
        package.libraries[0] + (entry.role == Role::kLibrary ? "" : "_" + entry.component);
  } else {
    lookup.result = Result::kFindPackage;
  }
  const auto index = add_lookup(project, lookup);
  if (!index || !project.lookups()[*index].copy) return;
  const Lookup& answered = project.lookups()[*index];
  const std::string value =
      answered.part() == Part::kWhole ? entry_value(*answered.copy, entry) : answered.value;
  if (!value.empty())
    project.reply().call("write",
                         {package.name, entry.name, value, word_for(type_for(entry.role)), ""});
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
    project.reply().call("write_default", {entry.name, entry.value, word_for(entry.type)});
}

}  // namespace clusterdetect
