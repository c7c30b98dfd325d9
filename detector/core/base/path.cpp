#include "core/base/path.h"

namespace clusterdetect {

std::string join_path(std::string_view directory, std::string_view name) {
  std::string path(directory);
  if (starts_with(name, "/")) name.remove_prefix(1);
  if (!name.empty() && !ends_with(path, "/")) path += '/';
  return path.append(name);
}

std::string parent_of(std::string_view path) {
  const auto slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string name_of(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

bool is_within(std::string_view path, std::string_view directory) {
  return !directory.empty() && starts_with(path, directory) &&
         (path.size() == directory.size() || directory.back() == '/' ||
          path[directory.size()] == '/');
}

Strings path_parts(std::string_view path) {
  Strings parts;
  while (!path.empty()) {
    const auto part = path.substr(0, path.find('/'));
    if (!part.empty() && part != ".") parts.emplace_back(part);
    path.remove_prefix(part.size() == path.size() ? part.size() : part.size() + 1);
  }
  return parts;
}

std::string tidy_path(std::string_view path) {
  return (starts_with(path, "/") ? "/" : "") + join(path_parts(path), "/");
}

}  // namespace clusterdetect
