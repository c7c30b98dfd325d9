// What `detect run` tells the stand-in. The plan lies in a directory of its own:
//   plan          this
//   bin/          links to the stand-in, by the names of the compilers on PATH
//   linker/       the same as collect2 and ld, for compilers that are called by their path
//   <variable>/   the same for a compiler that CC, CXX or FC names
//   log, own/, substitutes/
//                 what the stand-in records: see journal.h
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "core/host/machine.h"

namespace clusterdetect {

// ld's name for each architecture.
constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kEmulations = {{
    {"x86_64", "elf_x86_64"},
    {"aarch64", "aarch64linux"},
    {"powerpc64le", "elf64lppc"},
    {"riscv64", "elf64lriscv"},
    {"s390x", "elf64_s390"},
    {"loongarch64", "elf64loongarch"},
}};

struct PlannedPackage {
  std::string name;
  std::string header;  // as programs include it
  Strings link_names;  // of its libraries, as for -l
  Strings follows;     // packages that must be of the same choice
  // The rest is empty for a package that was not found.
  std::string include_dir;
  std::string view;            // empty if compilers find the headers by themselves
  Strings later_include_dirs;  // that its header needs
  Strings library_dirs;        // as found, and behind any links
  Variables files;             // paths, by the file names that a link may ask for
  Strings needs;               // words for the driver, to follow its libraries
  Strings run_path;
  // Set for a toolkit, which replaces nothing. A command that names one of these directories gets
  // the parts that it would miss there.
  Strings toolkit_dirs;

  [[nodiscard]] bool is_found() const { return !files.empty(); }
  [[nodiscard]] bool is_static() const { return files.count("lib" + link_names[0] + ".so") == 0; }
};

struct Plan {
  std::string directory;  // not stored
  std::string project;    // the real path of where `detect run` was started
  std::string views;      // the directory that holds every view
  // All views in one, since each directory on the include path slows every #include down. Empty if
  // their names clash.
  std::string merged_view;
  std::string emulation;  // ld's name for the target
  std::string sysroot;
  Strings system_dirs;  // the real paths of what compilers search unasked
  // For each link to the stand-in, such as bin/gcc. Its command line is edited only if it is here.
  // The value is the command that it stands for, or nothing for the program of its name on PATH.
  std::map<std::string, Strings> compilers;
  std::vector<PlannedPackage> packages;

  [[nodiscard]] bool is_target(const std::string& triplet) const;
};

std::string format_plan(const Plan& plan);
Plan parse_plan(std::string_view text);

// One line, with tabs between the fields.
std::string format_fields(const Strings& fields);
Strings parse_fields(std::string_view line);

}  // namespace clusterdetect
