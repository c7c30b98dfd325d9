// The commands of a build, from wherever a directory has them.
#pragma once

#include "build/compiler/journal.h"
#include "core/search/inputs.h"

namespace clusterdetect {

enum class TreeKind { kNinja, kCMakeMakefiles, kRecorded, kBinaries };

struct BuildTree {
  std::string directory;
  TreeKind kind = TreeKind::kBinaries;
  std::string ninja;
  std::vector<BuildCommand> commands;
  std::map<std::string, Strings> archives;  // the objects of each that the build makes
  Variables cache;                          // CMake's
  std::string compiler;                     // the first that a command calls
};

// Throws InputError if ninja cannot read the tree.
BuildTree read_build_tree(const Inputs& inputs, const std::string& directory,
                          const std::string& state_directory);

// For each output the last command that makes it, in their order.
std::vector<BuildCommand> latest_commands(std::vector<BuildCommand> commands);

// The files that the compiler really read for these objects, for those that were built.
std::map<std::string, Strings> recorded_dependencies(Host& host, const BuildTree& tree,
                                                     const Strings& objects);

}  // namespace clusterdetect
