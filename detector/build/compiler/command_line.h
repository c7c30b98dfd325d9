// A call of a compiler driver or of the linker, as far as it bears on headers and libraries.
#pragma once

#include <string>
#include <vector>

#include "core/base/text.h"

namespace clusterdetect {

struct Argument {
  std::string text;
  bool is_for_linker = false;  // it stood behind -Wl or -Xlinker
};

struct SearchDir {
  std::string path;  // absolute
  std::string flag;  // as it was given, such as "-isystem"
  std::size_t at = 0;

  [[nodiscard]] bool is_plain_include() const { return flag == "-I"; }
};

struct LinkedName {
  std::string name;  // as for -l; empty for a file that is not named like a library
  std::string file;  // after -l: or as a path; empty for plain -l
  std::string path;  // absolute, if a path was given
  std::size_t at = 0;
  bool wants_archive = false;

  // What the linker looks for, in its order.
  [[nodiscard]] Strings file_names() const;
};

enum class Caller { kDriver, kLinker };

struct CommandLine {
  // Response files are expanded, and each of -l, -L and -I is joined to its value.
  CommandLine(const Strings& words, const std::string& directory, Caller caller);

  // The arguments as the program takes them.
  [[nodiscard]] Strings words() const;
  // The directories that an #include <...> tries, in that order.
  [[nodiscard]] std::vector<SearchDir> include_path() const;
  [[nodiscard]] bool has_flag(std::string_view text) const;

  Caller caller;
  std::vector<Argument> arguments;
  bool links = true;
  Strings sources;  // absolute, or "-"
  Strings objects;  // and archives
  std::string output;
  std::string sysroot;
  std::vector<SearchDir> include_dirs;
  std::vector<SearchDir> library_dirs;
  std::vector<SearchDir> run_path;
  std::vector<LinkedName> libraries;
  bool is_static = false;
};

bool is_fortran_source(const std::string& path);
// Such as gcc, clang++-17 and x86_64-conda-linux-gnu-cc. Gives what stands before the compiler's
// own name, which is empty or ends in a dash, and nothing for another program.
std::optional<std::string> compiler_prefix(const std::string& program);
// ccache and its kin, whose first argument is the compiler.
bool is_launcher(const std::string& program);

}  // namespace clusterdetect
