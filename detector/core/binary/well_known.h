// Libraries and symbols that are known by their names alone.
#pragma once

#include <string>

namespace clusterdetect {

// These come with the GPU or NPU driver, on the node that runs the job.
bool is_driver_library(const std::string& soname);
// glibc's libraries and the compiler's own. A link takes the toolchain's copy of these.
bool is_toolchain_library(const std::string& soname);
bool is_compiler_runtime(const std::string& soname);

// The linker, the start files or the compiler's own archives define it in every program.
bool is_in_every_program(const std::string& symbol);
// It has the look of one of glibc's or the C++ runtime's.
bool is_toolchain_symbol(const std::string& symbol);

// The name as it stands in C++ source. Any other is given back.
std::string demangled(const std::string& symbol);

}  // namespace clusterdetect
