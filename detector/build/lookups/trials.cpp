#include "build/lookups/trials.h"

#include "build/lookups/answers.h"
#include "build/lookups/compiling.h"
#include "build/lookups/view.h"
#include "core/base/path.h"

namespace clusterdetect {

bool add_included_headers(Project& project, const Targets& targets) {
  Host& host = project.host();
  bool has_any = false;
  for (const auto& header : split(project.detail("includes"), ";")) {
    const Package* package = package_of_header(header);
    if (package == nullptr) continue;
    Lookup lookup;
    lookup.package = package->name;
    lookup.result = Result::kIncludeDirectory;
    lookup.name = header;
    lookup.list_file = project.detail("list_file");
    lookup.label = "a check for " + header;
    const auto search = [&](const std::string& directory, Claim claim) {
      if (!lookup.own_file.empty() || !host.is_file(join_path(directory, header))) return;
      lookup.own_file = behind_view(project, join_path(directory, header));
      lookup.own_value = directory;
      lookup.claim = claim;
    };
    for (const auto& target : targets.all()) {
      for (const auto& directory :
           target.is_compiled() ? include_path_of(project, target) : std::vector<IncludeDir>{})
        search(directory.path, Claim::kHint);
    }
    for (const auto& directory : project.implicit_include_dirs())
      search(directory, Claim::kDefaultPath);
    has_any = add_lookup(project, lookup).has_value() || has_any;
  }
  return has_any;
}

}  // namespace clusterdetect
