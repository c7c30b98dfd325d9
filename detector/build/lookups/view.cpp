#include "build/lookups/view.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "build/compiler/links.h"
#include "core/base/path.h"
#include "core/render/cmake.h"
#include "core/resolve/headers.h"

namespace clusterdetect {
namespace {

namespace fs = std::filesystem;

// A link for each file, because install(DIRECTORY) would not follow a link to a directory.
void link_files(Host& host, const std::string& from, const std::string& to, int depth_left = 8) {
  if (depth_left == 0 || !host.is_directory(from)) return link_once(from, to);
  for (const auto& name : host.list(from))
    link_files(host, join_path(from, name), join_path(to, name), depth_left - 1);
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
  if (!project.made_views().insert(root_).second) return;
  link_once(install.include_dir, root_ + "/real/include");
  link_once(parent_of(install.library), root_ + "/real/lib");
  if (!underlay.empty()) link_once(underlay, root_ + "/real/underlay");
  fs::create_directories(include());
  fs::create_directories(first());
  for (const auto& name : header_names(host, package, install.include_dir)) {
    link_files(host, join_path(install.include_dir, name), join_path(include(), name));
    link_once(join_path(install.include_dir, name), join_path(first(), name));
  }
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

void keep_views_out_of_installs(Project& project) {
  Strings views;
  for (const auto& name : project.host().list(project.views_dir())) {
    const std::string view = join_path(project.views_dir(), name);
    const auto has_it = [&view](const Lookup& lookup) { return is_within(lookup.value, view); };
    if (std::any_of(project.lookups().begin(), project.lookups().end(), has_it))
      views.push_back(view);
  }
  if (!views.empty()) project.reply().call("mend_installs", {cmake_quote(join(views, ";"))});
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
