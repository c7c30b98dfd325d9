#pragma once

#include <string>

#include "core/search/flags.h"
#include "core/search/inputs.h"

namespace clusterdetect {

// What the consumer's compiler and linker will do, as far as we are told or can read.
struct Toolchain {
  Strings command;           // the compiler as it was named, then its flags
  std::string compiler;      // a full path; empty if unknown
  std::string architecture;  // empty if it is none that we know
  std::string multiarch;
  bool is_linux = true;
  bool is_cross = false;
  std::string sysroot;          // empty for /
  Strings link_directories;     // that the compiler searches unasked
  Strings include_dirs;         // from -I and CPATH, which come before every system directory
  Strings system_include_dirs;  // from -isystem and its kin, and the compiler's own if it told us
  LinkFlags link_flags;
  bool links_cxx = true;  // programs get the C++ runtime unasked
  bool cxx11_abi = true;
  bool sets_run_path = false;  // to where each library was found, as CMake does
  bool builds_shared = false;
  bool allows_fixed_position = false;  // its executables are not PIE

  [[nodiscard]] bool has_conda_sysroot() const { return contains(sysroot, "-conda"); }
};

Toolchain read_toolchain(const Inputs& inputs);
// CMAKE_CXX_<suffix>, or CMAKE_C_<suffix> in a project without C++.
std::string language_variable(const Inputs& inputs, const std::string& suffix);
// The CMake variables that it reads.
Strings toolchain_input_names();

}  // namespace clusterdetect
