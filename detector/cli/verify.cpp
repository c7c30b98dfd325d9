#include "node/verify/verify.h"

#include <CLI/CLI.hpp>

#include "cli/check_options.h"

namespace clusterdetect {

Action setup_verify(CLI::App& app) {
  const auto options = std::make_shared<VerifyOptions>();
  add_check_options(app, options->checks);
  app.add_option("--ranks", options->ranks, "How many MPI ranks to start (2)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024));
  app.add_option("--launcher", options->launcher,
                 "Start them with this instead of the chosen mpiexec")
      ->type_name("COMMAND");
  return [options](const Session& session) { return exit_code(run_verify(session, *options)); };
}

}  // namespace clusterdetect
