#include "core/resolve/headers.h"

#include <algorithm>
#include <set>

#include "core/base/path.h"
#include "core/binary/header_includes.h"

namespace clusterdetect {
namespace {

// Those of the C and C++ libraries, the compiler and the kernel, which every toolchain has.
bool is_standard_header(const std::string& name) {
  const std::string first = name.substr(0, name.find('/'));
  if (first != name)
    return contains(" sys linux asm asm-generic bits net netinet arpa ext ", " " + first + " ");
  return !contains(name, ".") || starts_with(name, "std") || ends_with(name, "intrin.h") ||
         starts_with(name, "arm_") ||
         contains(
             " alloca assert byteswap complex cpuid ctype cxxabi dirent dlfcn elf endian errno "
             "execinfo fcntl features fenv float getopt ifaddrs inttypes iso646 libgen limits link "
             "locale malloc math memory mm_malloc netdb omp poll pthread pwd quadmath sched "
             "semaphore setjmp signal string strings syslog tgmath time unistd unwind wchar ",
             " " + name.substr(0, name.size() - 2) + " ");
}

Strings compilers_include_dirs(Finder& finder) {
  const Toolchain& toolchain = finder.toolchain();
  Strings directories = toolchain.include_dirs;
  append(directories, toolchain.system_include_dirs);
  for (const auto& usual :
       {std::string("/usr/local/include"), "/usr/include/" + toolchain.multiarch,
        std::string("/usr/include"), "/usr/" + toolchain.multiarch + "/include"})
    directories.push_back(toolchain.sysroot + usual);
  return directories;
}

// Where the headers of a toolkit's other packages may be.
Strings toolkit_include_dirs(Finder& finder, const Package& package, const Install& install) {
  Strings prefixes = {install.prefix, parent_of(install.prefix)};
  for (const auto& name : package.search_hints.toolkit_roots)
    add_once(prefixes, finder.inputs().path(finder.inputs().value(name)));
  Strings directories;
  for (const auto& prefix : prefixes) {
    if (!is_system_prefix(prefix)) directories.push_back(join_path(prefix, "include"));
  }
  return directories;
}

}  // namespace

std::optional<MissingHeader> find_missing_header(Finder& finder, const std::string& header,
                                                 const Strings& include_dirs) {
  constexpr std::size_t kMostHeaders = 256;
  Host& host = finder.host();
  Strings directories = include_dirs;
  append(directories, compilers_include_dirs(finder));
  Strings headers = {header};
  std::set<std::string> met = {header};
  for (std::size_t i = 0; i < headers.size() && i < kMostHeaders; ++i) {
    const std::string includer = headers[i];
    for (const auto& include : read_includes(host, includer)) {
      const std::string name = include.substr(1);
      if (is_standard_header(name)) continue;
      std::string path = name[0] == '/' ? name : join_path(parent_of(includer), name);
      bool is_found = (include[0] == '"' || name[0] == '/') && host.is_file(path);
      std::size_t tried = 0;
      for (; !is_found && tried < directories.size(); ++tried)
        is_found = host.is_file(path = join_path(directories[tried], name));
      if (!is_found) return MissingHeader{name, includer};
      // What the compiler finds by itself belongs to others, and is taken to be whole.
      if (tried <= include_dirs.size() && met.insert(path).second) headers.push_back(path);
    }
  }
  return {};
}

Strings header_names(Host& host, const Package& package, const std::string& include_dir) {
  Strings names;
  for (const auto& pattern : package.headers) {
    const std::string below = contains(pattern, "/") ? parent_of(pattern) + "/" : "";
    for (const auto& name : host.list(tidy_path(include_dir + "/" + below), name_of(pattern)))
      names.push_back(below + name);
  }
  return names;
}

void check_headers(Finder& finder, const Package& package, Install& install) {
  const auto missing_now = [&] {
    Strings directories = {install.include_dir};
    append(directories, install.more_include_dirs);
    return find_missing_header(finder, join_path(install.include_dir, package.header), directories);
  };
  auto missing = missing_now();
  for (const auto& directory :
       missing ? toolkit_include_dirs(finder, package, install) : Strings{}) {
    if (!missing || !finder.host().is_file(join_path(directory, missing->name))) continue;
    add_once(install.more_include_dirs, directory);
    missing = missing_now();
  }
  if (!missing) return;
  const bool is_own =
      is_within(missing->included_by, install.include_dir) && package.has_header(missing->name);
  install.refuse(
      is_own ? Reason::kDamaged : Reason::kMissingDependency,
      missing->included_by + " includes " + missing->name + ", which was not found",
      is_own ? "" : "install what provides " + missing->name + ", or add its directory to CPATH");
}

}  // namespace clusterdetect
