// What we ask of libraries and programs. Everything is read from the file; nothing is run.
#pragma once

#include <string>
#include <vector>

#include "core/host/host.h"

namespace clusterdetect {

enum class BinaryKind {
  kUnreadable,    // `problem` says why
  kDamaged,       // `problem` says how
  kShared,        // an ELF shared object
  kProgram,       // an ELF executable, position-independent or not
  kArchive,       // a static library
  kLinkerScript,  // `needed` holds its inputs
  kScript,        // starts with #!
};

struct VersionNeed {
  std::string library;
  std::string version;
};

struct Binary {
  BinaryKind kind = BinaryKind::kUnreadable;
  std::string problem;
  std::string architecture;  // empty where the file does not tell, as with LLVM bitcode
  std::string soname;
  std::string interpreter;
  std::string rpath;
  std::string runpath;
  bool skips_default_directories = false;  // -z nodefaultlib
  Strings needed;
  Strings versions_defined;
  std::vector<VersionNeed> versions_needed;
};

Binary read_binary(Host& host, const std::string& path);

enum class Answer { kNo, kYes, kUnknown };

// Whether a link against the library would find the symbol. A trailing * matches any ending.
Answer defines_symbol(Host& host, const std::string& path, const std::string& symbol);

// The C string that an exported variable of a shared library holds.
std::string string_variable(Host& host, const std::string& path, const std::string& symbol);

// The rest of each read-only string in which `start` is followed by a digit. For an archive, only
// the member that defines `near_symbol` is read.
Strings strings_after(Host& host, const std::string& path, const std::string& start,
                      const std::string& near_symbol = {});

// Whether a shared library has the text among its read-only strings.
bool holds_string(Host& host, const std::string& path, const std::string& text);

// Which std::string ABIs ("old", "cxx11") the symbols that contain `mangled_scope` use.
Strings string_abis(Host& host, const std::string& path, const std::string& mangled_scope);

// The first members of an archive that keep it out of some kinds of link; empty if none does.
struct PositionDependence {
  std::string not_for_pie;     // compiled with -fno-pic
  std::string not_for_shared;  // compiled with -fPIE, or worse
};
PositionDependence position_dependence(Host& host, const std::string& archive);

}  // namespace clusterdetect
