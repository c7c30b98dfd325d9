#include "core/model/package.h"

#include <fnmatch.h>

#include <algorithm>

#include "core/base/path.h"

namespace clusterdetect {
namespace {

void read_libraries(Description& file, Package& package) {
  package.libraries = file.list("Library", Spelling::kWord);
  if (!package.libraries.empty()) {
    package.needed_libraries.assign(package.libraries.begin() + 1, package.libraries.end());
    package.libraries.resize(1);
  }
  append(package.libraries, file.list("Library-Aliases", Spelling::kWord));
  package.optional_libraries = file.list("Optional-Libraries", Spelling::kWord);
  package.siblings = package.needed_libraries;
  append(package.siblings, package.optional_libraries);
  append(package.siblings, file.list("Siblings", Spelling::kWord));
  package.features = split(lower(join(file.list("Features", Spelling::kWord), " ")), " ");
  for (const auto& row : file.rows("Component", Spelling::kPattern)) {
    if (row.size() > 3 || contains(row[0], "/"))
      file.fail("Component", "write it as Component: name library header");
    package.components.push_back(
        {lower(row[0]), row[row.size() > 1 ? 1 : 0], row.size() > 2 ? row[2] : "", ""});
    add_once(package.features, lower(row[0]));
  }
  for (const auto& row : file.rows("Component-Target", Spelling::kAssignment)) {
    const auto named = std::find_if(
        package.components.begin(), package.components.end(),
        [&row](const ComponentName& component) { return component.name == lower(row[0]); });
    if (row.size() != 2 || named == package.components.end())
      file.fail("Component-Target",
                "write it as Component-Target: name target, for one of the components");
    named->target = row[1];
  }
  package.sonames = file.list("Sonames", Spelling::kWord);
  package.symbols = file.list("Symbols", Spelling::kPattern);
  file.word("Symbol-Prefix", Spelling::kWord);  // stored catalogs have it; all symbols are checked
  package.static_needs = file.list("Static-Needs", Spelling::kWord);
  package.sibling_pkg_config_names = file.list("Sibling-Pkg-Config", Spelling::kWord);
}

SearchHints read_search_hints(Description& file) {
  SearchHints hints;
  hints.root_hints = file.list("Root-Hints", Spelling::kName);
  hints.include_hints = file.list("Include-Hints", Spelling::kName);
  hints.library_hints = file.list("Library-Hints", Spelling::kName);
  if (hints.include_hints.size() != hints.library_hints.size())
    file.fail(hints.include_hints.empty() ? "Library-Hints" : "Include-Hints",
              "Include-Hints and Library-Hints must pair up");
  hints.pkg_config_names = file.list("Pkg-Config", Spelling::kWord);
  hints.wheel_dirs = file.list("Wheel-Dirs", Spelling::kPath);
  hints.wheel_users = file.list("Wheel-Users", Spelling::kName);
  hints.toolkit_roots = file.list("Toolkit-Roots", Spelling::kName);
  hints.toolkit_dirs = file.list("Toolkit-Dirs", Spelling::kPath);
  hints.vendor_dirs = file.list("Vendor-Dirs", Spelling::kPath);
  for (const auto& directory : hints.vendor_dirs) {
    if (!starts_with(directory, "/")) file.fail("Vendor-Dirs", directory + " is no absolute path");
  }
  hints.sub_prefixes = file.list("Sub-Prefixes", Spelling::kPath);
  hints.include_subdirs = file.list("Include-Subdirs", Spelling::kPath);
  hints.library_subdirs = file.list("Library-Subdirs", Spelling::kPath);
  hints.build_dirs = file.list("Build-Dirs", Spelling::kPath);
  return hints;
}

std::vector<EntryName> read_entries(Description& file, const Package& package) {
  // In the order of Role. Any other word is the name of a component.
  const Strings roles = {"include",     "library",         "",        "c-wrapper",
                         "cxx-wrapper", "fortran-wrapper", "launcher"};
  std::vector<EntryName> entries;
  for (const auto& word : file.list("Entries", Spelling::kAssignment)) {
    const Strings sides = split(word, "=");
    const std::string role = sides.size() == 2 ? lower(sides[1]) : "?";
    const auto known = std::find(roles.begin(), roles.end(), role);
    if (contains(word, ":") || (known == roles.end() && !has(package.features, role)))
      file.fail("Entries",
                "write '" + word + "' as NAME=include, NAME=library or NAME=<component>");
    entries.push_back(known == roles.end()
                          ? EntryName{sides[0], Role::kComponent, role}
                          : EntryName{sides[0], static_cast<Role>(known - roles.begin()), {}});
  }
  if (!entries.empty()) return entries;
  return {{package.name + "_INCLUDE_DIR", Role::kInclude, {}},
          {package.name + "_LIBRARY", Role::kLibrary, {}}};
}

// The header's directory, or for warp.h also warp_types.h and warp/.
Strings usual_headers(const std::string& header) {
  if (contains(header, "/")) return {header.substr(0, header.find('/'))};
  const std::string stem = header.substr(0, header.find('.'));
  return {header, stem + "[-_]*", stem};
}

}  // namespace

bool Package::has_header(const std::string& included) const {
  return std::any_of(headers.begin(), headers.end(), [&included](const std::string& pattern) {
    return ::fnmatch(pattern.c_str(), included.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
  });
}

Package read_package(Description& description) {
  Description& file = description;
  Package package;
  package.name = file.word("Name", Spelling::kName);
  file.text("Description");
  package.alias = lower(file.word("Alias", Spelling::kName));
  package.order = leading_number(file.word("Order", Spelling::kWord)).value_or(UINT64_MAX);
  package.by_default = file.flag("Default");
  package.switch_name = file.word("Switch", Spelling::kName);
  package.verbs_switch = file.word("Verbs-Switch", Spelling::kName);
  package.static_switches = file.list("Static-Switches", Spelling::kName);
  package.required = file.list("Requires", Spelling::kName);
  package.part_of = file.word("Part-Of", Spelling::kName);
  package.header = file.word("Header", Spelling::kPattern);
  package.headers = file.list("Headers", Spelling::kPattern);
  package.definitions = file.list("Definitions", Spelling::kAssignment);
  package.version_header = file.word("Version-Header", Spelling::kPattern);
  package.version_macros = file.list("Version-Macros", Spelling::kName);
  read_libraries(file, package);
  package.search_hints = read_search_hints(file);
  package.entries = read_entries(file, package);
  package.targets = file.list("Targets", Spelling::kAssignment);
  package.home_variables = file.list("Home-Variable", Spelling::kName);
  package.distribution = {file.text("Conda"),          file.text("Debian"),
                          file.text("RHEL"),           file.text("SUSE"),
                          file.text("Install-Remark"), file.text("Install-Otherwise")};
  const std::string strategy = lower(file.word("Strategy", Spelling::kName));
  file.finish({"Name", "Header", "Library", "Symbols"});

  if (starts_with(package.header, "/") || contains(package.header, ".."))
    file.fail("Header", "write the header as programs include it");
  for (const auto& pattern : package.headers) {
    if (starts_with(pattern, "/") || contains(pattern, ".."))
      file.fail("Headers", pattern + " is not below an include directory");
  }
  if (ends_with(package.libraries[0], ".so") || ends_with(package.libraries[0], ".a"))
    file.fail("Library", "write the library as for -l, without lib and its ending");
  if (package.headers.empty()) package.headers = usual_headers(package.header);
  if (package.version_header.empty()) package.version_header = package.header;
  if (package.targets.empty()) package.targets = {package.name + "::" + package.libraries[0]};
  if (auto& remark = package.distribution.remark; !remark.empty()) remark = " (" + remark + ")";
  if (!strategy.empty() && !apply_strategy(strategy, package))
    file.fail("Strategy", "there is no strategy '" + strategy + "'");
  return package;
}

}  // namespace clusterdetect
