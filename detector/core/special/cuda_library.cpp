// For a library that is built for one major release of CUDA, and does not say which.
#include "core/base/path.h"
#include "core/resolve/locate.h"
#include "core/resolve/versions.h"
#include "core/special/cuda_fit.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

std::string number_after(const std::string& text, const std::string& start) {
  const auto at = text.rfind(start);
  const auto number =
      at == std::string::npos ? std::nullopt : leading_number(text.substr(at + start.size()));
  return number && *number >= 10 && *number < 100 ? std::to_string(*number) : "";
}

// Its needs may tell, and otherwise its directory or the record of its package.
std::string cuda_built_for(Finder& finder, const Package& package, const Install& install) {
  Host& host = finder.host();
  Strings found;
  for (const auto& need : finder.loader().binary(install.binary).needed) {
    for (const char* stem : {"libcudart.so.", "libcublas.so.", "libcublasLt.so.", "libnvrtc.so."})
      add_once(found, number_after(need, stem));
  }
  add_once(found,
           number_after(parent_of(host.real_path(install.library)), "/" + package.key() + "/"));
  if (name_of(parent_of(install.prefix)) == "nvidia") {
    const Strings& wheels = host.list(parent_of(parent_of(install.prefix)),
                                      "nvidia_" + package.key() + "_cu*.dist-info");
    if (wheels.size() == 1) add_once(found, number_after(wheels[0], "_cu"));
  }
  const std::string records = install.prefix + "/conda-meta";
  for (const auto& name :
       found.empty() ? host.list(records, "*" + package.key() + "*.json") : Strings{}) {
    if (contains(name, "frontend") || contains(name, "4py")) continue;
    append(found, host.ask("cuda of " + join_path(records, name), [&](const Machine& machine) {
      return split(
          number_after(machine.open(join_path(records, name)).read(0, 8192), "\"cuda-version >="),
          " ");
    }));
  }
  return found.empty() ? "" : found[0];
}

void inspect_cuda_library(Finder& finder, const Package& package, Install& install) {
  read_described_version(finder.host(), package, install);
  const std::string& soname = finder.loader().binary(install.binary).soname;
  if (!so_suffix_of(soname).empty() && !install.version.empty() &&
      major_of(so_suffix_of(soname)) != major_of(install.version)) {
    return install.refuse(Reason::kVersionMismatch, join_path(install.include_dir, package.header) +
                                                        " is version " + install.version +
                                                        ", but the library is " + soname);
  }
  check_cuda_major(finder, package, install, cuda_built_for(finder, package, install));
  if (install.usable()) add_cuda_headers(finder, package, install);
}

// A distribution may have a subdirectory for each major release.
std::vector<Install> locate_for_toolkit(Finder& finder, const Package& package,
                                        const Place& place) {
  if (!is_system_prefix(place.prefix) || package.search_hints.library_subdirs.empty() ||
      finder.cuda().version.empty())
    return locate_in_place(finder, package, place);
  Package matching = package;
  for (Strings* subdirs :
       {&matching.search_hints.include_subdirs, &matching.search_hints.library_subdirs}) {
    for (auto& subdir : *subdirs)
      subdir = replace_all(subdir, "*", major_of(finder.cuda().version));
  }
  auto installs = locate_in_place(finder, matching, place);
  return !installs.empty() && installs[0].usable() ? installs
                                                   : locate_in_place(finder, package, place);
}

}  // namespace

void apply_cuda_library_strategy(Package& package) {
  package.inspect = inspect_cuda_library;
  package.locate = locate_for_toolkit;
  follow_cuda_and_torch(package);
}

}  // namespace clusterdetect
