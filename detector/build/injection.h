// How `detect run` gets the answers into a build that knows nothing of them.
#pragma once

#include "build/compiler_setup.h"
#include "report/session.h"

namespace clusterdetect {

struct Injection {
  Strings command;
  Variables environment;  // to be set
  Strings remarks;
  // Set unless the command is CMake's alone. The setup must be written before the command runs.
  std::optional<Report> report;
  CompilerSetup setup;
};

// Writes nothing. `state_directory` may be empty, for the default.
Injection plan_injection(const Session& session, const Strings& command,
                         const std::string& state_directory);

// For a call of cmake: adds our cache script if it is a configure.
Strings with_cmake_hook(Strings command);

// Takes out of this process's environment what `detect run` put there for other builds than
// CMake's.
void withdraw_compiler_setup();

// Where the link named cmake is, and the file that is given to CMake as its toolchain.
std::string shim_directory();
std::string toolchain_hook();

}  // namespace clusterdetect
