#include "core/model/catalog.h"

#include <algorithm>
#include <list>

#include "core/base/error.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

constexpr std::size_t kLargestDescription = std::size_t{64} << 10U;
constexpr std::size_t kMostDescriptions = 2000;

using Descriptions = std::map<std::string, Description>;  // by name, in lower case

bool is_profile_file(const std::string& path) {
  return ends_with(lower(path), ".profile");
}

void add_description(Descriptions& all, const DescriptionFile& file) {
  Description added(file);
  const std::string name = added.word("Name", Spelling::kWord);
  // A file without a name is refused when it is read.
  const std::string key = name.empty() ? file.path : lower(name);
  const auto earlier = all.find(key);
  if (earlier == all.end()) {
    all.emplace(key, std::move(added));
    return;
  }
  const std::string known = earlier->second.word("Name", Spelling::kWord);
  if (known != name && !is_profile_file(file.path))
    added.fail("Name", "this package is spelt " + known);
  added.amend(earlier->second);
  earlier->second = std::move(added);
}

// Gives a name that a description refers to its package's own spelling.
void resolve_name(Descriptions& packages, const Description& file, const char* key,
                  std::string& name) {
  if (name.empty()) return;
  const auto found = packages.find(lower(name));
  if (found == packages.end()) file.fail(key, "there is no package '" + name + "'");
  name = found->second.word("Name", Spelling::kWord);
}

// Takes away packages that need none of the rest, until only those on or above a cycle are left.
void refuse_cycles(const std::vector<Package>& packages, const Descriptions& files) {
  std::map<std::string, Strings> waiting;
  for (const auto& package : packages) {
    Strings needs = package.required;
    add_once(needs, package.part_of);
    if (!needs.empty()) waiting[package.name] = needs;
  }
  const auto is_waiting = [&waiting](const std::string& name) { return waiting.count(name) > 0; };
  while (!waiting.empty()) {
    const std::size_t before = waiting.size();
    for (auto next = waiting.begin(); next != waiting.end();) {
      const bool is_free = std::none_of(next->second.begin(), next->second.end(), is_waiting);
      next = is_free ? waiting.erase(next) : std::next(next);
    }
    if (waiting.size() == before)
      files.at(lower(waiting.begin()->first))
          .fail("Requires", "these requirements lead in a circle");
  }
}

// The last is the one in use.
std::list<Catalog>& catalogs() {
  static std::list<Catalog> all;
  return all;
}

const Catalog& catalog_in_use() {
  if (!catalogs().empty()) return catalogs().back();
  static const Catalog built_in = make_catalog({});
  return built_in;
}

}  // namespace

Catalog make_catalog(const std::vector<DescriptionFile>& files) {
  std::vector<DescriptionFile> all = {
#include "built_in_catalog.inc"
  };
  all.insert(all.end(), files.rbegin(), files.rend());
  Descriptions packages;
  Descriptions profiles;
  for (const auto& file : all)
    add_description(is_profile_file(file.path) ? profiles : packages, file);

  Catalog catalog;
  std::multimap<std::uint64_t, Package> ordered;
  for (auto& [key, file] : packages) {
    Package package = read_package(file);
    for (auto& name : package.required) resolve_name(packages, file, "Requires", name);
    resolve_name(packages, file, "Part-Of", package.part_of);
    ordered.emplace(package.order, std::move(package));
  }
  catalog.packages.reserve(ordered.size());
  for (auto& entry : ordered) catalog.packages.push_back(std::move(entry.second));
  refuse_cycles(catalog.packages, packages);
  for (auto& [key, file] : profiles) {
    Profile profile = read_profile(file);
    for (auto& name : profile.builds_itself) resolve_name(packages, file, "Builds-Itself", name);
    for (auto& name : profile.prefers_static) resolve_name(packages, file, "Prefers-Static", name);
    resolve_name(packages, file, "Bundled-Package", profile.bundle.package);
    const auto is_later = [&profile](const Profile& other) { return other.order > profile.order; };
    const auto place = std::find_if(catalog.profiles.begin(), catalog.profiles.end(), is_later);
    catalog.profiles.insert(place, std::move(profile));
  }
  return catalog;
}

std::vector<DescriptionFile> read_catalog_files(Host& host, const Strings& directories) {
  std::vector<DescriptionFile> files;
  for (const auto& directory : directories) {
    if (!host.is_directory(directory)) {
      const Strings skipped = host.skipped_mounts();
      throw InputError("ClusterDetect_CATALOG: " + directory + " is not a directory" +
                       (skipped.empty() ? "" : "; the mount " + skipped[0] + " does not answer"));
    }
    if (!host.can_list(directory))
      throw InputError("ClusterDetect_CATALOG: cannot read " + directory + ": permission denied");
    for (const auto& name : host.list(directory)) {
      // Editors and macOS leave hidden files with the same ending.
      if (name[0] == '.' || (!ends_with(lower(name), ".package") && !is_profile_file(name)))
        continue;
      const std::string path = join_path(directory, name);
      File file(path);
      std::string text = host.is_file(path) ? file.read(0, kLargestDescription + 1) : "";
      if (!host.is_file(path) || file.error() != 0) throw InputError(path + " cannot be read");
      if (text.size() > kLargestDescription) throw InputError(path + " is larger than 64 KB");
      if (files.size() == kMostDescriptions)
        throw InputError("ClusterDetect_CATALOG has more than 2,000 files");
      files.push_back({path, std::move(text)});
    }
  }
  return files;
}

void use_catalog(const std::vector<DescriptionFile>& files) {
  if (!files.empty() || !catalogs().empty()) catalogs().push_back(make_catalog(files));
}

const std::vector<Package>& all_packages() {
  return catalog_in_use().packages;
}

const std::vector<Profile>& all_profiles() {
  return catalog_in_use().profiles;
}

Strings packages_on_request() {
  Strings names;
  for (const auto& package : all_packages()) {
    if (!package.by_default) names.push_back(package.name);
  }
  return names;
}

const Package& package_named(std::string_view name, std::string_view setting) {
  for (const auto& package : all_packages()) {
    if (package.name == name) return package;
  }
  const std::string wanted = lower(trim(name));
  const Package* by_alias = nullptr;
  Strings names;
  for (const auto& package : all_packages()) {
    if (package.key() == wanted) return package;
    if (by_alias == nullptr && !wanted.empty() &&
        has({"lib" + package.key(), package.libraries[0], package.alias}, wanted))
      by_alias = &package;
    names.push_back(package.name);
  }
  if (by_alias != nullptr) return *by_alias;
  throw InputError(std::string(setting) + ": there is no package '" + std::string(name) +
                   "'; there are " + join(names, ", ") + suggestion_for(wanted, names));
}

}  // namespace clusterdetect
