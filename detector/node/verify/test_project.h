#pragma once

#include <map>
#include <optional>
#include <string>

#include "node/framework/gatherer.h"
#include "node/framework/verdict.h"
#include "process/run.h"

namespace clusterdetect {

struct ProjectSources {
  Variables files;  // the CMake project, by file name
  std::string module_directory;
};

// Builds the test programs on demand, in a temporary directory that it removes.
class TestProject {
 public:
  // `definitions` are as for -D.
  TestProject(std::function<ProjectSources()> sources, Variables definitions)
      : sources_(std::move(sources)), definitions_(std::move(definitions)) {}
  ~TestProject();
  TestProject(const TestProject&) = delete;
  TestProject& operator=(const TestProject&) = delete;

  // Whether `name`.cpp compiles and links; a skip if `package` is not there.
  const Verdict& build(Gatherer& gatherer, const std::string& package, const std::string& name);
  // Why that program cannot be run, as the verdict of a check that needs it. Nothing if it can.
  std::optional<Verdict> why_cannot_run(Gatherer& gatherer, const std::string& package,
                                        const std::string& name);
  [[nodiscard]] std::string program(const std::string& name) const;
  [[nodiscard]] std::string new_directory(const std::string& name) const;
  // Then only CMake knows which copies are chosen.
  [[nodiscard]] bool has_toolchain_file(Host& host) const;

 private:
  Verdict configure(Gatherer& gatherer);
  Verdict compile(Gatherer& gatherer, const std::string& package, const std::string& name);

  std::function<ProjectSources()> sources_;
  Variables definitions_;
  std::string directory_;
  std::string cmake_;
  std::optional<Verdict> configured_;
  Variables answers_;  // what the CMake project wrote down
  std::map<std::string, Verdict> built_;
};

// What a test program said in its marked lines, and how it ended. `who` names what was started.
Verdict judge_program(const std::string& who, const CommandResult& finished);

}  // namespace clusterdetect
