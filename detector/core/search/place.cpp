#include "core/search/place.h"

#include "core/base/path.h"

namespace clusterdetect {

std::string prefix_of(const std::string& directory) {
  const auto is_standard = [](const std::string& name) {
    return has({"include", "lib", "lib64", "lib32", "bin", "sbin"}, name);
  };
  const std::string name = name_of(directory);
  if (is_standard(name)) return parent_of(directory);
  const bool is_variant = contains(name, "-linux-") || name == "stubs" || name == "release";
  const std::string parent = parent_of(directory);
  return is_variant && is_standard(name_of(parent)) ? parent_of(parent) : directory;
}

bool is_system_prefix(const std::string& prefix) {
  return prefix == "/usr" || prefix == "/usr/local" || prefix == "/";
}

Strings library_dirs_of(Host& host, const std::string& prefix, const std::string& multiarch) {
  Strings directories;
  const bool has_lib = host.is_directory(join_path(prefix, "lib"));
  const bool lib64_is_lib = host.same_file(join_path(prefix, "lib64"), join_path(prefix, "lib"));
  for (const std::string& name : {has_lib ? "lib/" + multiarch : "",
                                  std::string(lib64_is_lib ? "" : "lib64"), std::string("lib")}) {
    std::string directory = join_path(prefix, name);
    if (!name.empty() && host.stat(directory).kind != FileKind::kAbsent) {
      directories.push_back(std::move(directory));
    }
  }
  return directories;
}

Place place_at(Host& host, const std::string& path, const std::string& origin, Tier tier) {
  Place place;
  place.prefix = path;
  place.origin = origin;
  place.tier = tier;
  if (host.is_file(path)) place.file = path;
  const std::string directory = place.file.empty() ? path : parent_of(path);
  if (!host.is_directory(directory)) return place;
  if (place.file.empty() && (host.is_directory(join_path(path, "include")) ||
                             host.is_directory(join_path(path, "lib")))) {
    return place;
  }
  place.prefix = prefix_of(directory);
  place.include_dirs = place.library_dirs = {directory};
  if (name_of(directory) == "bin" || !place.file.empty()) place.program_dir = directory;
  return place;
}

}  // namespace clusterdetect
