#include <CLI/CLI.hpp>

#include "build/loads/loading_output.h"
#include "build/loads/loads.h"
#include "cli/command.h"
#include "report/output.h"

namespace clusterdetect {

Action setup_loads(CLI::App& app) {
  CLI::Option* file =
      app.add_option(
             "FILE",
             "A program, shared library, Python package directory or module name; it is not run")
          ->required();
  CLI::Option* json = app.add_flag("--json", "Print JSON");
  app.footer("Example:\n  detect loads build/train");
  return [=](const Session& session) {
    const Loading loading =
        examine_loading(Inputs(*session.host(), session.variables()), file->as<std::string>());
    print_result(*json ? loading_json(loading) : loading_text(loading));
    for (const auto& error : loading_errors(loading)) print_remark("error: " + printable(error));
    for (const auto& note : loading.notes) print_remark(printable(note));
    for (const auto& fix : loading.fixes) print_remark("fix: " + printable(fix));
    return loading.faults.empty() ? kExitDone : kExitFailed;
  };
}

}  // namespace clusterdetect
