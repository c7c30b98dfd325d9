#include "core/resolve/soundness.h"

#include <algorithm>

#include "core/base/path.h"

namespace clusterdetect {
namespace {

// The linker looks beside the script, then along its search path.
std::string script_input(Finder& finder, const std::string& script, const std::string& input) {
  Host& host = finder.host();
  const Toolchain& toolchain = finder.toolchain();
  if (starts_with(input, "/") || starts_with(input, "=/")) {
    const bool in_sysroot = input[0] == '=' || is_within(script, toolchain.sysroot);
    const std::string path = (in_sysroot ? toolchain.sysroot : "") + input.substr(input.find('/'));
    return host.stat(path).kind == FileKind::kAbsent ? "" : path;
  }
  const std::string stem = "lib" + input.substr(std::min<std::size_t>(2, input.size()));
  const Strings names =
      starts_with(input, "-l") ? Strings{stem + ".so", stem + ".a"} : Strings{input};
  Strings directories = {parent_of(script)};
  append(directories, toolchain.link_directories);
  append(directories, default_library_directories(toolchain.architecture, toolchain.sysroot));
  for (const auto& directory : directories) {
    for (const auto& name : names) {
      if (host.is_file(join_path(directory, name))) return join_path(directory, name);
    }
  }
  return {};
}

// Gives the script's first input, and refuses if any is missing.
std::string follow_script(Finder& finder, const std::string& script, const Strings& inputs,
                          Install& install) {
  Strings files;
  for (const auto& input : inputs) {
    files.push_back(script_input(finder, script, input));
    if (files.back().empty()) {
      install.refuse(Reason::kMissingDependency,
                     "the linker script " + script + " names " + input + ", which is missing");
    }
  }
  return files.empty() ? "" : files[0];
}

void check_paths(Finder& finder, const Package& package, Install& install) {
  const bool is_shared = !ends_with(install.library, ".a");
  for (const auto* path : {&install.include_dir, &install.library}) {
    const std::string hazard = path_hazard(*path, is_shared && path == &install.library);
    if (hazard.empty()) continue;
    install.refuse(Reason::kUnsafePath, percent_encode(*path, "\n") + " has " + hazard,
                   "link to it from a plainer path, and set " + package.name + "_ROOT to that");
  }
  const RootPathFilter& root_path_filter = finder.search().root_path_filter();
  if (!root_path_filter.is_host_system(install.include_dir) &&
      !root_path_filter.is_host_system(install.library))
    return;
  if (install.tier != Tier::kPin) {
    install.refuse(
        Reason::kOutsideSysroot,
        install.library + " is the host's own, and the build has its own system libraries");
  } else if (!finder.toolchain().sysroot.empty() &&
             is_within(install.include_dir, "/usr/include")) {
    install.include_last = true;
    install.notes.push_back("outside the sysroot, so only the imported target adds " +
                            install.include_dir + ", with -idirafter");
  }
}

}  // namespace

std::string path_hazard(const std::string& path, bool goes_in_run_path) {
  if (contains(path, ";")) return "a semicolon, at which CMake would split it";
  if (path.find_first_of("\r\n") != std::string::npos)
    return "a line break, which CMake's cache cannot hold";
  if (contains(path, "\\")) return "a backslash, which CMake would turn into a slash";
  if (contains(path, "|")) return "a vertical bar, which neither ninja nor make can read";
  if (contains(path, "$<")) return "$<, which CMake would take for a generator expression";
  if (std::count(path.begin(), path.end(), '[') != std::count(path.begin(), path.end(), ']')) {
    return "an unbalanced square bracket, which breaks CMake's lists";
  }
  if (goes_in_run_path && path.find_first_of(":,") != std::string::npos) {
    return "a colon or a comma, at which the run path would split";
  }
  return {};
}

void refuse_as_closed(Host& host, std::string path, Install& install) {
  while (host.stat(path).kind == FileKind::kUnreadable && !host.stat(path).is_link)
    path = parent_of(path);
  install.refuse(Reason::kUnreadable, "cannot read " + path + ": permission denied",
                 "ask its owner for access");
}

void check_library_file(Finder& finder, Install& install) {
  constexpr int kMostScripts = 8;
  Host& host = finder.host();
  std::string path = install.library;
  for (int scripts = 0; install.usable(); ++scripts) {
    const FileKind kind = host.stat(path).kind;
    if (kind == FileKind::kBrokenLink) {
      return install.refuse(
          Reason::kDanglingLink,
          path + " is a link to " + host.read_link(path).value_or("") + ", which leads to no file");
    }
    if (kind == FileKind::kUnreadable) return refuse_as_closed(host, path, install);
    if (kind == FileKind::kDirectory || kind == FileKind::kSpecial) {
      return install.refuse(Reason::kDamaged, path + " is not a regular file");
    }
    const Binary& binary = finder.loader().binary(path);
    const std::string& wanted = finder.toolchain().architecture;
    if (binary.kind == BinaryKind::kUnreadable) {
      install.refuse(Reason::kUnreadable, "cannot read " + path + ": " + lower(binary.problem),
                     "ask its owner for access");
    } else if (binary.kind == BinaryKind::kDamaged) {
      install.refuse(Reason::kDamaged, path + " is damaged: " + binary.problem);
    } else if (binary.kind == BinaryKind::kProgram || binary.kind == BinaryKind::kScript) {
      install.refuse(Reason::kDamaged, path + " is a program, not a library");
    } else if (binary.kind == BinaryKind::kLinkerScript) {
      if (scripts == kMostScripts)
        install.refuse(Reason::kDamaged, install.library + " is a loop of linker scripts");
      path = follow_script(finder, path, binary.needed, install);
    } else if (!binary.architecture.empty() && !wanted.empty() && binary.architecture != wanted) {
      install.refuse(Reason::kWrongArchitecture,
                     path + " is for " + binary.architecture + ", and the build is for " + wanted);
    } else {
      if (binary.architecture.empty())
        install.notes.push_back("the architecture of " + name_of(path) + " could not be verified");
      install.binary = path;
      install.is_static = binary.kind == BinaryKind::kArchive;
      return;
    }
  }
}

Strings files_behind(Finder& finder, const std::string& library) {
  Strings files = {library};
  for (std::size_t i = 0; i < files.size() && i < 64; ++i) {
    const std::string file = files[i];
    const Binary& binary = finder.loader().binary(file);
    for (const auto& input : binary.kind == BinaryKind::kLinkerScript ? binary.needed : Strings{})
      add_once(files, script_input(finder, file, input));
  }
  return files;
}

void check_soundness(Finder& finder, const Package& package, Install& install) {
  check_paths(finder, package, install);
  check_library_file(finder, install);
  if (!install.usable()) return;
  if (finder.toolchain().link_flags.is_static && !install.is_static) {
    return install.refuse(Reason::kWrongLinkage, "programs are linked with -static, and " +
                                                     install.library + " is shared");
  }
  const std::string header = join_path(install.include_dir, package.header);
  const Fact& denied = finder.host().ask("denied " + header, [&header](const Machine& machine) {
    return machine.open(header).error() == 0 ? Fact{} : Fact{"yes"};
  });
  if (!denied.empty()) return refuse_as_closed(finder.host(), header, install);
  install.features = {install.is_static ? "static" : "shared"};
  if (package.main_library_is_empty) return;
  for (const auto& symbol : package.symbols) {
    const Answer answer = defines_symbol(finder.host(), install.binary, symbol);
    if (answer == Answer::kUnknown)
      install.notes.push_back("the symbols of " + name_of(install.binary) +
                              " could not be verified");
    if (answer != Answer::kNo) return;
  }
  install.refuse(Reason::kMissingSymbol,
                 install.library + " does not define " + package.symbols[0]);
}

void agree_on_version(const Package& package, Install& install, const std::string& of_header,
                      const std::string& of_library) {
  const bool library_says_more = of_library.size() >= of_header.size();
  const std::string& longer = library_says_more ? of_library : of_header;
  const std::string& shorter = library_says_more ? of_header : of_library;
  install.version = longer;
  if (shorter.empty() && !longer.empty() && install.is_split) {
    install.refuse(Reason::kVersionMismatch, "nothing shows that " + install.library +
                                                 " belongs to the headers in " +
                                                 install.include_dir);
  } else if (shorter.empty()) {
    install.notes.push_back(longer.empty() ? "its version could not be read"
                                           : std::string("the version in the ") +
                                                 (library_says_more ? "header" : "library") +
                                                 " could not be verified");
  } else if (!starts_with(longer + ".", shorter + ".")) {
    install.version = of_library;
    install.refuse(Reason::kVersionMismatch, join_path(install.include_dir, package.header) +
                                                 " is version " + of_header + ", but " +
                                                 install.library + " is " + of_library);
  }
}

}  // namespace clusterdetect
