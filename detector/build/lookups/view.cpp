#include "build/lookups/view.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "core/base/path.h"
#include "core/resolve/headers.h"

namespace clusterdetect {
namespace {

namespace fs = std::filesystem;

void link_once(const std::string& target, const fs::path& link) {
  if (fs::exists(fs::symlink_status(link))) return;
  fs::create_directories(link.parent_path());
  fs::create_symlink(target, link);
}

void link_headers(Host& host, const Package& package, const std::string& from,
                  const std::string& to) {
  fs::create_directories(to);
  for (const auto& name : header_names(host, package, from))
    link_once(join_path(from, name), fs::path(to) / name);
}

bool is_among_headers(const Package& package, const std::string& name) {
  return std::any_of(package.headers.begin(), package.headers.end(),
                     [&name](const std::string& pattern) {
                       return ::fnmatch(path_parts(pattern)[0].c_str(), name.c_str(), 0) == 0;
                     });
}

}  // namespace

View::View(Project& project, const Package& package, const Install& install,
           const std::string& underlay) {
  Host& host = project.host();
  root_ = project.views_dir() + "/" + package.name + "-" +
          short_hash(fingerprint_of(host, package, install) + underlay);
  link_once(install.include_dir, root_ + "/real/include");
  link_once(parent_of(install.library), root_ + "/real/lib");
  link_headers(host, package, install.include_dir, include());
  link_headers(host, package, install.include_dir, first());
  for (const auto& name : underlay.empty() ? Strings{} : host.list(underlay)) {
    if (!is_among_headers(package, name))
      link_once(join_path(underlay, name), include() + "/" + name);
  }
  link_once(install.library,
            lib() + "/lib" + package.libraries[0] + (install.is_static ? ".a" : ".so"));
  for (const auto& name : library_names_of(package)) {
    for (const auto& ending : install.is_static ? Strings{".a"} : Strings{".so", ".a"}) {
      const std::string file = "/lib" + name + ending;
      if (host.is_file(parent_of(install.library) + file))
        link_once(parent_of(install.library) + file, lib() + file);
    }
  }
}

std::string directory_of_links(Project& project, const Variables& files) {
  std::string all;
  for (const auto& file : files) all += file.second + "\n";
  std::string directory = project.views_dir() + "/libraries-" + short_hash(all);
  for (const auto& [name, file] : files) link_once(file, join_path(directory, name));
  return directory;
}

bool has_other_headers(Host& host, const Package& package, const std::string& directory) {
  const Strings& names = host.list(directory);
  return !std::all_of(names.begin(), names.end(), [&package](const std::string& name) {
    return is_among_headers(package, name);
  });
}

std::string behind_view(Project& project, const std::string& path) {
  for (std::string link = path; is_within(link, project.views_dir()); link = parent_of(link)) {
    if (const auto target = project.host().read_link(link))
      return *target + path.substr(link.size());
  }
  return path;
}

std::string directory_behind_view(Project& project, const std::string& path) {
  if (!is_within(path, project.views_dir())) return path;
  const auto end_of_root = std::min(path.find('/', project.views_dir().size() + 1), path.size());
  const std::string real = path.substr(0, end_of_root) + "/real";
  return end_of_root == path.size() ? parent_of(behind_view(project, real + "/include"))
                                    : behind_view(project, real + path.substr(end_of_root));
}

}  // namespace clusterdetect
