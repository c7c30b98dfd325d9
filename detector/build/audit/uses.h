// Which copies of our packages a build's programs and libraries use.
#pragma once

#include "build/audit/build_tree.h"
#include "core/resolve/finder.h"

namespace clusterdetect {

enum class Stage { kCompiled, kLinked, kLoaded };

struct Use {
  Stage stage = Stage::kLinked;
  std::string path;   // for a library that is not found, its name
  std::string cause;  // the flag or setting that leads to it
  bool is_found = true;
  std::string version;
  // The real directory of its install's libraries. Empty for a header that has none.
  std::string home;
};

// What one program or library takes of one package.
struct Usage {
  const Package* package = nullptr;
  std::string user;
  bool is_program = false;
  std::vector<Use> uses;
};

// From the tree's commands. Those before `first_link` count only as the source of objects.
std::vector<Usage> usage_by_commands(Finder& finder, const BuildTree& tree,
                                     std::size_t first_link = 0);

// From the file alone, which shows what it will load and what its run path names.
std::vector<Usage> usage_by_binary(Finder& finder, const std::string& file);

}  // namespace clusterdetect
