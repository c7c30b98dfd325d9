#include "build/compiler/bystanders.h"

#include <algorithm>
#include <set>

#include "build/compiler/links.h"
#include "core/base/path.h"
#include "core/binary/dynamic.h"
#include "core/search/place.h"

namespace clusterdetect {
namespace {

// Templates and the linker's own symbols come and go with the toolchain, and so are left out.
std::set<std::string> symbols_of(const std::string& library) {
  std::set<std::string> names;
  try {
    File file(library);
    const Elf elf(file, {0, file.size()});
    DynamicElf(elf).each_symbol([&names](std::string_view name) {
      const bool is_in_own_namespace = starts_with(name, "_ZN") && !contains(name, "St");
      if (!starts_with(name, "_") || is_in_own_namespace) names.emplace(name);
    });
  } catch (const Damage&) {
    return {};
  }
  return names;
}

std::set<std::string> versions_of(Host& host, const std::string& library) {
  const Binary binary = read_binary(host, library);
  std::set<std::string> versions(binary.versions_defined.begin(), binary.versions_defined.end());
  versions.erase(binary.soname);
  return versions;
}

// Symbol versions are a library's own word on its interface, so they decide where it has any.
bool falls_short_of(Host& host, const std::string& library, const std::string& model) {
  const auto versions = versions_of(host, model);
  const bool has_versions = !versions.empty();
  const auto offered = has_versions ? versions_of(host, library) : symbols_of(library);
  const auto expected = has_versions ? versions : symbols_of(model);
  return !std::includes(offered.begin(), offered.end(), expected.begin(), expected.end());
}

}  // namespace

bool Bystander::is_harmed(Host& host) const {
  return falls_short_of(host, substitute, file);
}

void RunPath::add_directories(const Strings& directories) {
  for (const auto& directory : directories) add_once(directories_, directory);
}

void RunPath::add_libraries(const Strings& words) {
  for (const auto& file : words) {
    const std::string soname = starts_with(file, "/") ? read_binary(host_, file).soname : "";
    if (!soname.empty()) libraries_[soname] = file;
  }
}

bool RunPath::has_rival(const std::string& directory) const {
  return std::any_of(libraries_.begin(), libraries_.end(), [&](const auto& library) {
    const std::string other = join_path(directory, library.first);
    return host_.is_file(other) && !host_.same_file(other, library.second) &&
           !host_.same_file(other, join_path(parent_of(library.second), library.first));
  });
}

// True if our libraries load one of this name themselves.
bool RunPath::is_needed(const std::string& soname) const {
  Strings files;
  for (const auto& library : libraries_) files.push_back(library.second);
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string file = files[i];
    for (const auto& needed : read_binary(host_, file).needed) {
      if (needed == soname) return true;
      const std::string beside = join_path(parent_of(file), needed);
      if (host_.is_file(beside)) add_once(files, beside);
    }
  }
  return false;
}

std::optional<Bystander> RunPath::bystander(const std::string& file) const {
  const std::string soname = host_.is_file(file) ? read_binary(host_, file).soname : "";
  if (soname.empty() || libraries_.count(soname) > 0) return {};
  const auto first = std::find_if(directories_.begin(), directories_.end(), [&](const auto& one) {
    return host_.is_file(join_path(one, soname));
  });
  if (first == directories_.end() || host_.same_file(join_path(*first, soname), file)) return {};
  Bystander found = {soname, host_.real_path(file), join_path(*first, soname), Protection::kNone};
  // One copy serves the whole process.
  if (is_needed(soname) && falls_short_of(host_, file, found.substitute)) return found;
  const std::string home = parent_of(found.file);
  if (!has_rival(home)) {
    found.protection = Protection::kOwnDirectory;
  } else if (is_system_prefix(prefix_of(home))) {
    found.protection = Protection::kLink;  // elsewhere, it may need its true $ORIGIN
  }
  return found;
}

std::string directory_of_links(const std::string& parent, const Variables& files) {
  std::string all;
  for (const auto& file : files) all += file.second + "\n";
  std::string directory = parent + "/libraries-" + short_hash(all);
  for (const auto& [name, file] : files) link_once(file, join_path(directory, name));
  return directory;
}

}  // namespace clusterdetect
