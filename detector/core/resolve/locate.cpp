#include "core/resolve/locate.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/resolve/soundness.h"

namespace clusterdetect {
namespace {

// Names that exist, in the linker's order of preference. A wheel has only the SONAME.
Strings library_files(Finder& finder, const Package& package, const Strings& directories,
                      bool has_header, Tier tier) {
  Host& host = finder.host();
  Strings names;
  for (const auto& library : package.libraries) names.push_back("lib" + library + ".so");
  append(names, package.sonames);
  for (const auto& library : package.libraries) names.push_back("lib" + library + ".a");
  // Most places have nothing. Without a header there, only a run-time package is worth the calls.
  if (!has_header && tier > Tier::kHint && tier != Tier::kEnvironment) {
    names.resize(1);
    append(names, package.sonames);
  }
  Strings files;
  for (const auto& directory : directories) {
    if (!host.is_directory(directory) ||
        finder.search().root_path_filter().ignores_directory(directory))
      continue;
    for (const auto& name : names) {
      std::string path = join_path(directory, name);
      const FileKind kind = host.stat(path).kind;
      if (kind == FileKind::kAbsent || (!has_header && kind != FileKind::kFile)) continue;
      files.push_back(std::move(path));
      if (!has_header) return files;
    }
  }
  // Listing is slow in large directories, so an unknown SONAME is the last thing tried.
  for (std::size_t i = 0; has_header && files.empty() && i < directories.size(); ++i) {
    if (finder.search().root_path_filter().ignores_directory(directories[i])) continue;
    for (const auto& name :
         host.list(directories[i], "lib" + package.libraries[0] + ".so.[0-9]*")) {
      files.push_back(join_path(directories[i], name));
    }
  }
  if (finder.options(package).prefers_static || finder.toolchain().link_flags.is_static) {
    std::stable_partition(files.begin(), files.end(),
                          [](const std::string& file) { return ends_with(file, ".a"); });
  }
  return files;
}

Strings with_subdirs(Finder& finder, Strings directories, const Strings& subdirs) {
  for (const auto& directory : subdirs.empty() ? Strings{} : directories) {
    for (const auto& subdir : subdirs)
      append(directories,
             finder.host().glob(join_path(directory, finder.search().for_target(subdir))));
  }
  return directories;
}

bool is_whole(const std::vector<Install>& installs) {
  return !installs.empty() && !installs[0].include_dir.empty() && !installs[0].library.empty();
}

}  // namespace

Install install_at(const Place& place) {
  Install install;
  install.prefix = place.prefix;
  install.origin = place.origin;
  install.tier = place.tier;
  return install;
}

Strings include_dirs_in(Finder& finder, const Place& place) {
  Strings directories = place.include_dirs;
  const std::string usual = join_path(place.prefix, "include");
  if (finder.host().stat(usual).kind == FileKind::kAbsent) return directories;
  add_once(directories, usual);
  const std::string of_target = join_path(usual, finder.toolchain().multiarch);
  if (finder.host().is_directory(of_target)) add_once(directories, of_target);
  return directories;
}

Strings library_dirs_in(Finder& finder, const Place& place) {
  Strings directories = place.library_dirs;
  for (const auto& usual :
       library_dirs_of(finder.host(), place.prefix, finder.toolchain().multiarch)) {
    add_once(directories, usual);
  }
  return directories;
}

std::vector<Install> pair_up(Finder& finder, const Package& package, const Place& place,
                             const Strings& include_dirs, const Strings& library_dirs) {
  Host& host = finder.host();
  Install found = install_at(place);
  for (const auto& directory : include_dirs) {
    if (!found.include_dir.empty() ||
        finder.search().root_path_filter().ignores_directory(directory))
      continue;
    const std::string header = join_path(directory, package.header);
    const FileKind kind = host.stat(header).kind;
    if (kind == FileKind::kUnreadable) {
      refuse_as_closed(host, header, found);
      return {found};
    }
    if (kind == FileKind::kBrokenLink)
      found.refuse(Reason::kDanglingLink, header + " is a link to nothing");
    if (kind == FileKind::kFile || kind == FileKind::kBrokenLink) found.include_dir = directory;
  }
  const Strings files =
      library_files(finder, package, library_dirs, !found.include_dir.empty(), place.tier);
  if (files.empty() && found.include_dir.empty()) return {};
  if (place.outside_sysroot) {
    const std::string& sysroot = finder.toolchain().sysroot;
    found.refuse(
        Reason::kOutsideSysroot,
        place.prefix + " has " + package.name + ", but is outside " +
            (sysroot.empty() ? "the build's own prefixes" : "the compiler's sysroot " + sysroot));
  }
  if (files.empty()) {
    for (const auto& directory : library_dirs) {
      if (host.is_directory(directory) && !host.can_list(directory))
        refuse_as_closed(host, directory, found);
    }
    found.refuse(Reason::kNoLibrary,
                 place.prefix + " has " + package.header + " but no lib" + package.libraries[0]);
    return {found};
  }
  if (found.include_dir.empty()) {
    found.refuse(Reason::kRuntimeOnly,
                 place.prefix + " has " + name_of(files[0]) + " but no " + package.header);
  }
  std::vector<Install> installs(found.usable() ? files.size() : 1, found);
  for (std::size_t i = 0; i < installs.size(); ++i) installs[i].library = files[i];
  return installs;
}

std::vector<Install> locate_in_place(Finder& finder, const Package& package, const Place& place) {
  Host& host = finder.host();
  if (host.stat(place.prefix).kind == FileKind::kAbsent) return {};
  for (const auto& directory : {place.prefix, place.prefix + "/include", place.prefix + "/lib"})
    host.expect_misses_in(directory);
  const Strings include_dirs =
      with_subdirs(finder, include_dirs_in(finder, place), package.search_hints.include_subdirs);
  const Strings library_dirs =
      with_subdirs(finder, library_dirs_in(finder, place), package.search_hints.library_subdirs);
  std::vector<Install> best = pair_up(finder, package, place, include_dirs, library_dirs);
  const auto consider = [&](const Strings& includes, const Strings& libraries) {
    auto other = pair_up(finder, package, place, includes, libraries);
    if (best.empty() || is_whole(other)) best = std::move(other);
  };
  // Half an install may have a .pc file that says where the rest is.
  for (std::size_t i = 0; !best.empty() && !is_whole(best) && i < library_dirs.size(); ++i) {
    const Place named = finder.search().pkg_config_place(join_path(library_dirs[i], "pkgconfig"),
                                                         package.search_hints);
    const bool names_own_headers =
        !named.include_dirs.empty() && is_within(named.include_dirs[0], place.prefix);
    if (is_within(named.prefix, place.prefix) || names_own_headers)
      consider(named.include_dirs, named.library_dirs);
  }
  for (const auto& pattern : package.search_hints.sub_prefixes) {
    const std::string inner = finder.search().for_target(pattern);
    if (is_whole(best) ||
        !host.is_directory(join_path(place.prefix, inner.substr(0, inner.find('/')))))
      continue;
    Place sub_place;
    sub_place.prefix = join_path(place.prefix, inner);
    consider(include_dirs_in(finder, sub_place), library_dirs_in(finder, sub_place));
  }
  for (const auto& build_dir : package.search_hints.build_dirs) {
    if (is_whole(best) || place.tier > Tier::kPrefixPath) break;
    const std::string libraries = finder.inputs().path(join_path(place.prefix, build_dir));
    if (!host.is_directory(libraries)) continue;
    // The place is the source tree, or the build tree inside it.
    consider({join_path(parent_of(libraries), "include"), place.prefix, parent_of(place.prefix)},
             {libraries});
  }
  return best;
}

}  // namespace clusterdetect
