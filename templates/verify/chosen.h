// Compares the library that has loaded with the one that detection chose. The arguments of a
// program that uses this are that library and its version; either may be empty.
#pragma once

#include <dlfcn.h>
#include <sys/stat.h>

#include <cstdlib>
#include <string>

#include "say.h"

// The file that provides a symbol; empty if it is linked in.
inline std::string file_of_symbol(const std::string& symbol) {
  Dl_info place{};
  return dladdr(dlsym(RTLD_NEXT, symbol.c_str()), &place) != 0 ? place.dli_fname : "";
}

inline bool is_same_file(const std::string& a, const std::string& b) {
  struct stat first {};
  struct stat second {};
  return stat(a.c_str(), &first) == 0 && stat(b.c_str(), &second) == 0 &&
         first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

// One of the two may have fewer parts, as 1.17 and 1.17.0.
inline bool is_same_version(std::string a, std::string b) {
  a += '.';
  b += '.';
  return a.rfind(b, 0) == 0 || b.rfind(a, 0) == 0;
}

// `version` is what the library says of itself, and may be empty. Gives the exit status.
inline int judge_loaded(int argc, char** argv, const std::string& name, const std::string& file,
                        const std::string& version, const std::string& remark = "") {
  const std::string chosen = argc > 1 ? argv[1] : "";
  const std::string chosen_version = argc > 2 ? argv[2] : "";
  const std::string text = name + (version.empty() ? "" : " " + version) +
                           (file.empty() ? " is linked in" : " loads from " + file);
  const bool is_other_file = !file.empty() && !chosen.empty() && !is_same_file(file, chosen) &&
                             file.find("/glibc-hwcaps/") == std::string::npos;
  if (is_other_file ||
      (!version.empty() && !chosen_version.empty() && !is_same_version(version, chosen_version))) {
    say("fail", text + ", but " + chosen +
                    (chosen_version.empty() ? "" : " (" + chosen_version + ")") + " was chosen");
    return 1;
  }
  say("pass", text + remark);
  return 0;
}
