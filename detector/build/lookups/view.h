#pragma once

#include "build/lookups/project.h"

namespace clusterdetect {

// A directory in the build tree with links to one install's files of one package, and to nothing
// else of its prefix. Its name changes with the install, so the build compiles again.
class View {
 public:
  // `include` also shows what `underlay` has besides the package, so that it can take that
  // directory's place.
  View(Project& project, const Package& package, const Install& install,
       const std::string& underlay = {});

  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::string include() const { return root_ + "/include"; }
  // The same headers once more. A compiler treats a directory as a system one everywhere on its
  // command line if it is named so once, and this one is never given to the project.
  [[nodiscard]] std::string first() const { return root_ + "/first"; }
  // Only the names that -l finds, and so nothing that the loader would.
  [[nodiscard]] std::string lib() const { return root_ + "/lib"; }

 private:
  std::string root_;
};

// Has the install script mend what the project copies from a view, or writes about one.
void keep_views_out_of_installs(Project& project);

// True if an include directory has more than the package's own headers.
bool has_other_headers(Host& host, const Package& package, const std::string& directory);

// The real path of a header or library in a view. Any other path is given back.
std::string behind_view(Project& project, const std::string& path);

// The same for any path in a view, be it one of its directories.
std::string directory_behind_view(Project& project, const std::string& path);

}  // namespace clusterdetect
