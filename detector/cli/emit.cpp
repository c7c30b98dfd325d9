#include <CLI/CLI.hpp>
#include <filesystem>

#include "build/bundle_writer.h"
#include "cli/command.h"
#include "core/base/error.h"
#include "core/base/path.h"
#include "report/output.h"

namespace clusterdetect {

Action setup_emit(CLI::App& app) {
  CLI::Option* directory =
      app.add_option("DIR", "Where to write; it is created if need be")->required();
  app.footer(R"(Example:
  detect emit deps
  cmake -C deps/cache.cmake -DCMAKE_MODULE_PATH=$PWD/deps/cmake ...
  . deps/env.sh && make)");
  return [directory](const Session& session) {
    const auto typed = directory->as<std::string>();
    if (trim(typed).empty()) throw InputError("emit: the directory's name is empty");
    const Report report = session.detect(Depth::kFirstUsable);
    if (!report.failed()) {
      print_result(
          join(write_bundle(report, tidy_path(std::filesystem::absolute(typed).string())), "\n") +
          "\n");
    }
    return exit_code(print_problems(report));
  };
}

}  // namespace clusterdetect
