#include "report/compiler.h"

#include "core/search/pkg_config.h"
#include "core/search/toolchain.h"
#include "process/run.h"
#include "report/output.h"

namespace clusterdetect {

Variables ask_compiler(const Inputs& inputs) {
  Host& host = inputs.host();
  const bool is_named =
      !inputs.environment("CXX").empty() || !inputs.variable("CMAKE_CXX_COMPILER").empty();
  if (!is_named || host.is_rooted() ||
      !inputs.variable("CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES").empty())
    return {};
  const Toolchain toolchain = read_toolchain(inputs);
  if (!host.is_program(toolchain.compiler)) {
    print_remark("warning: the compiler " + toolchain.command[0] +
                 " was not found, so its target is guessed from its name");
    return {};
  }
  const auto ask = [&](const Strings& question) {
    Command command = {toolchain.command, std::chrono::seconds(10)};
    command.words[0] = toolchain.compiler;
    append(command.words, question);
    const CommandResult finished = ask_command(host, command);
    return finished.succeeded() ? std::string(trim(finished.output)) : "";
  };

  // GCC and Clang print the commands that they would run, the linker's last, and run none.
  Variables told;
  for (const auto& line : split(ask({"-###", "-x", "c++", "/dev/null"}), "\n")) {
    if (starts_with(line, "Target: ")) told["CMAKE_CXX_COMPILER_TARGET"] = line.substr(8);
    const Strings words =
        contains(line, "-L") && !starts_with(line, "Configured") ? shell_words(line) : Strings{};
    if (words.empty() || contains(words[0], "=")) continue;
    told["CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES"] = join(flag_values(words, "-L"), ";");
    for (const auto& sysroot : flag_values(words, "--sysroot=")) told["CMAKE_SYSROOT"] = sysroot;
  }
  if (told.empty())
    told = {{"CMAKE_CXX_COMPILER_TARGET", ask({"-dumpmachine"})},
            {"CMAKE_SYSROOT", ask({"-print-sysroot"})}};
  if (!starts_with(told["CMAKE_SYSROOT"], "/")) told.erase("CMAKE_SYSROOT");
  // What the user has said of the target stands.
  if (!inputs.variable("CMAKE_SYSTEM_PROCESSOR").empty()) told.erase("CMAKE_CXX_COMPILER_TARGET");
  return told;
}

}  // namespace clusterdetect
