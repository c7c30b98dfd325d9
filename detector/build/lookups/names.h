// Which of our packages a name belongs to.
#pragma once

#include <optional>

#include "core/model/catalog.h"

namespace clusterdetect {

enum class Linkage { kAny, kStaticFirst, kStatic };

struct LibraryName {
  const Package* package = nullptr;
  std::string name;       // as for -l
  std::string file_name;  // if the text was a whole one, such as libnccl.so.2
  Linkage linkage = Linkage::kAny;
};

// For "nccl", "libnccl", "nccl_static", "libnccl.so.2" and their kin.
std::optional<LibraryName> library_named(const std::string& text);
// For a header as programs include it. Null if it is none of ours.
const Package* package_of_header(const std::string& header);
// For the name of a .pc file, without its ending.
const Package* package_of_module(const std::string& module);

// The package's own libraries and its siblings, as for -l.
Strings library_names_of(const Package& package);

// The names of its .pc files, without their ending.
Strings module_names_of(const Package& package);

// CMake regular expressions that spare us the lookups and the targets of others. The first
// matches every list that has one of our libraries or headers after a semicolon, and some more.
std::string names_pattern();
// Matches more than that one, but is short, since CMake compiles an expression at each use. It also
// matches a list that would not survive being expanded.
std::string name_starts_pattern();
std::string modules_pattern();

}  // namespace clusterdetect
