#include "build/audit/audit.h"

#include <CLI/CLI.hpp>

#include "build/audit/audit_output.h"
#include "cli/command.h"
#include "report/output.h"

namespace clusterdetect {

Action setup_audit(CLI::App& app) {
  CLI::Option* directory =
      app.add_option("DIR", "A build tree, any directory of binaries, or a wheel")->required();
  CLI::Option* json = app.add_flag("--json", "Print JSON");
  auto state_directory = std::make_shared<std::string>();
  app.add_option("--state-dir", *state_directory, "As it was given to `detect run`")
      ->type_name("DIR");
  app.footer("Example:\n  detect audit build");
  return [=](const Session& session) {
    const Audit audit = audit_build(session, directory->as<std::string>(), *state_directory);
    print_result(*json ? audit_json(audit) : audit_text(audit));
    return audit.has_problem() ? kExitFailed : kExitDone;
  };
}

}  // namespace clusterdetect
