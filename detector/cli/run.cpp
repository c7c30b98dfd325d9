#include <CLI/CLI.hpp>

#include "build/lookups/answerer.h"
#include "build/run.h"
#include "cli/command.h"
#include "core/base/error.h"
#include "core/configure/request.h"
#include "report/output.h"

namespace clusterdetect {

int run_as_answerer(const Strings& arguments) {
  if (arguments.size() != 3) throw InputError("this program belongs to `detect run`");
  Host host{Machine()};
  print_result(answer_run_question(host, arguments[0], read_records(arguments[1]),
                                   read_records(arguments[2])));
  return kExitDone;
}

Action setup_run(CLI::App& app) {
  auto command = std::make_shared<Strings>();
  auto state_directory = std::make_shared<std::string>();
  app.add_option("COMMAND", *command, "The build command, after --")->required();
  CLI::Option* dry_run = app.add_flag("--dry-run", "Show what would be added, and run nothing");
  app.add_option("--state-dir", *state_directory,
                 "Where to keep the files that make and Meson builds refer to")
      ->type_name("DIR");
  app.footer(R"(Examples:
  detect run -- cmake -S . -B build
  detect run -- python setup.py develop
  detect run --require nccl -- make)");
  return [=](const Session& session) {
    return exit_code(run_build(session, *command, *state_directory, dry_run->count() > 0));
  };
}

}  // namespace clusterdetect
