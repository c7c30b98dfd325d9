#include "node/capture.h"

#include <CLI/CLI.hpp>

#include "cli/command.h"

namespace clusterdetect {

Action setup_capture(CLI::App& app) {
  CLI::Option* file = app.add_option("FILE", "Where to save it")->required();
  auto programs = std::make_shared<Strings>();
  app.add_option("--loads", *programs, "Also save what `detect loads` reads for this file")
      ->allow_extra_args(false)
      ->type_name("FILE");
  app.footer(
      "Example:\n  detect capture node.json --build-dir build\n  detect explain nccl --replay "
      "node.json");
  return [=](const Session& session) {
    save_capture(session, file->as<std::string>(), *programs);
    return kExitDone;
  };
}

}  // namespace clusterdetect
