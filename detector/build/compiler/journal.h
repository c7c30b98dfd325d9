// What the stand-in records of a build, in the plan's directory. A failed write is ignored, since
// it must not stop the build.
#pragma once

#include "build/compiler/command_line.h"

namespace clusterdetect {

struct BuildCommand {
  std::string directory;
  Caller caller = Caller::kDriver;
  Strings arguments;
  Strings missing;  // packages that it asks for, and that were not found

  [[nodiscard]] CommandLine parsed() const { return {arguments, directory, caller}; }
};

std::string log_file_in(const std::string& plan_directory);
std::string format_command(const BuildCommand& command);
std::vector<BuildCommand> parse_log(std::string_view text);
// Without the values of -D, which may be secrets.
void log_command(const std::string& plan_directory, const CommandLine& line,
                 const std::string& directory, const Strings& missing);

// The packages whose headers an object took from the build's own copy. Its link must not get ours.
void note_own_headers(const std::string& plan_directory, const std::string& object,
                      const Strings& packages);
// For these inputs of a link. An archive may hold any object that still exists.
Strings own_headers_of(const std::string& plan_directory, const Strings& inputs);

// The files that our run path makes a program load, though other copies were linked.
void note_substitutes(const std::string& plan_directory, const std::string& program,
                      const Strings& files);
Strings substitutes_of(const std::string& plan_directory, const std::string& program);

}  // namespace clusterdetect
