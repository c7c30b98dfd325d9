// Prepares the stand-in for a build: its plan, its files, and the environment that leads to it.
#pragma once

#include "build/compiler/plan.h"
#include "core/policy/report.h"

namespace clusterdetect {

// A piece of text that we put into a variable, so that it can be taken out again.
struct Addition {
  std::string value;     // the variable's whole new value
  std::string ours;      // a part of it
  std::string replaced;  // what that part stood for
};

struct CompilerSetup {
  Plan plan;
  Variables files;  // contents, by absolute path; one that begins with #! is a program
  Variables links;  // targets, by absolute path
  std::map<std::string, Addition> environment;
  Strings command;
  Strings remarks;
};

// Writes nothing.
CompilerSetup plan_compiler_setup(Host& host, const Report& report, const Strings& command,
                                  const std::string& state_directory);
void write_compiler_setup(const CompilerSetup& setup);

// `named` is the option --state-dir, and may be empty.
std::string state_directory_for(Host& host, const std::string& named);
// Where the plans' directories are.
std::string plans_in(const std::string& state_directory);

}  // namespace clusterdetect
