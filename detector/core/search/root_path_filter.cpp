#include "core/search/root_path_filter.h"

#include <algorithm>

#include "core/base/path.h"

namespace clusterdetect {
namespace {

Place moved_into(const std::string& root, Place place) {
  const auto move = [&root](std::string& path) {
    if (!path.empty() && !is_within(path, root)) path = join_path(root, path);
  };
  for (auto* path : {&place.prefix, &place.program_dir, &place.file}) move(*path);
  for (auto& path : place.include_dirs) move(path);
  for (auto& path : place.library_dirs) move(path);
  return place;
}

}  // namespace

RootPathFilter::RootPathFilter(const Inputs& inputs, const Toolchain& toolchain,
                               const Environments& environments)
    : host_(inputs.host()), toolchain_(toolchain), environments_(environments) {
  const auto listed = [&inputs](const char* name) {
    return inputs.paths(inputs.variable(name), ";");
  };
  const Strings modes = {upper(inputs.variable("CMAKE_FIND_ROOT_PATH_MODE_INCLUDE")),
                         upper(inputs.variable("CMAKE_FIND_ROOT_PATH_MODE_LIBRARY"))};
  if (modes[0] != "NEVER" || modes[1] != "NEVER") {
    roots_ = listed("CMAKE_FIND_ROOT_PATH");
    add_once(roots_, toolchain.sysroot);
    only_roots_ = !roots_.empty() && has(modes, "ONLY");
  }
  ignored_directories_ = listed("CMAKE_IGNORE_PATH");
  append(ignored_directories_, listed("CMAKE_SYSTEM_IGNORE_PATH"));
  ignored_prefixes_ = listed("CMAKE_IGNORE_PREFIX_PATH");
  append(ignored_prefixes_, listed("CMAKE_SYSTEM_IGNORE_PREFIX_PATH"));
  append(ignored_prefixes_, ignored_directories_);
  if (inputs.variable("CMAKE_BINARY_DIR") != inputs.variable("CMAKE_SOURCE_DIR")) {
    own_output_ = listed("CMAKE_BINARY_DIR");
  }
  append(own_output_, listed("CMAKE_STAGING_PREFIX"));
  // Elsewhere an install prefix may well hold the user's other software.
  for (const auto& prefix : listed("CMAKE_INSTALL_PREFIX")) {
    if (is_within(prefix, inputs.variable("CMAKE_SOURCE_DIR"))) own_output_.push_back(prefix);
  }
}

Strings RootPathFilter::input_names() {
  return split(
      "CMAKE_FIND_ROOT_PATH CMAKE_FIND_ROOT_PATH_MODE_INCLUDE CMAKE_FIND_ROOT_PATH_MODE_LIBRARY "
      "CMAKE_IGNORE_PATH CMAKE_SYSTEM_IGNORE_PATH CMAKE_IGNORE_PREFIX_PATH "
      "CMAKE_SYSTEM_IGNORE_PREFIX_PATH CMAKE_STAGING_PREFIX CMAKE_INSTALL_PREFIX",
      " ");
}

bool RootPathFilter::ignores_directory(const std::string& directory) const {
  return std::any_of(
      ignored_directories_.begin(), ignored_directories_.end(),
      [&](const std::string& ignored) { return host_.same_file(ignored, directory); });
}

bool RootPathFilter::is_in_a_root(const std::string& path) const {
  return std::any_of(roots_.begin(), roots_.end(),
                     [&path](const std::string& root) { return is_within(path, root); });
}

bool RootPathFilter::is_host_system(const std::string& path) const {
  if (toolchain_.sysroot.empty() && !environments_.in_conda_build) return false;
  return !is_in_a_root(path) && (is_within(path, "/usr/include") || starts_with(path, "/usr/lib") ||
                                 is_within(path, "/lib") || is_within(path, "/lib64"));
}

bool RootPathFilter::drops(const Place& place) const {
  const bool is_named = place.tier <= Tier::kPrefixPath;
  for (const auto& ignored : ignored_prefixes_) {
    if (ignored == place.prefix || host_.same_file(ignored, place.prefix)) return true;
    if (place.tier == Tier::kSystem && !is_system_prefix(place.prefix) && ignored != "/" &&
        is_within(place.prefix, ignored)) {
      return true;
    }
  }
  // Activation scripts put conda-build's tools on CMAKE_PREFIX_PATH too.
  if (place.tier > Tier::kHint && is_within(place.prefix, environments_.build_prefix) &&
      !is_within(place.prefix, toolchain_.sysroot)) {
    return true;
  }
  if (is_named || place.tier == Tier::kEnvironment || is_system_prefix(place.prefix)) return false;
  // What the project itself installs would be absent at the first configure and found at the
  // second.
  return std::any_of(own_output_.begin(), own_output_.end(), [&place](const std::string& output) {
    return is_within(place.prefix, output);
  });
}

std::vector<Place> RootPathFilter::apply(std::vector<Place> places) const {
  std::vector<Place> result;
  const auto add = [&](Place place) {
    if (!drops(place)) result.push_back(std::move(place));
  };
  for (const auto& root : roots_) {
    for (const auto& place : places) {
      if (is_within(place.prefix, root)) {
        add(place);
      } else if (!is_in_a_root(place.prefix) && !drops(place) &&
                 host_.is_directory(join_path(root, place.prefix))) {
        add(moved_into(root, place));
      }
    }
  }
  const bool has_own_system = !toolchain_.sysroot.empty() || environments_.in_conda_build;
  for (auto& place : places) {
    if (is_in_a_root(place.prefix)) continue;
    if (place.prefix == "/" && !host_.is_directory("/include")) continue;
    // Under /usr, only what the user names is taken; in a recipe, nothing else is.
    const bool is_hosts = is_system_prefix(place.prefix) || place.tier == Tier::kSystem ||
                          (place.tier >= Tier::kModule &&
                           (environments_.in_conda_build || is_within(place.prefix, "/usr")) &&
                           !is_within(place.prefix, environments_.conda));
    place.outside_sysroot = only_roots_ || (has_own_system && is_hosts);
    // In a cross build, the host's copy is passed over without a remark.
    if (place.outside_sysroot && toolchain_.is_cross && only_roots_ && place.tier > Tier::kHint)
      continue;
    add(std::move(place));
  }
  return result;
}

}  // namespace clusterdetect
