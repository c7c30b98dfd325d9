#include <CLI/CLI.hpp>

#include "build/loading_output.h"
#include "cli/command.h"
#include "report/output.h"

namespace clusterdetect {

Action setup_loads(CLI::App& app) {
  CLI::Option* file =
      app.add_option("FILE", "A program or shared library; it is not run")->required();
  CLI::Option* json = app.add_flag("--json", "Print JSON");
  app.footer("Example:\n  detect loads build/train");
  return [=](const Session& session) {
    const Loading loading = predict_loading(*session.host(), session.detect(Depth::kFirstUsable),
                                            file->as<std::string>());
    print_result(*json ? loading_json(loading) : loading_text(loading));
    for (const auto& error : loading.errors) print_remark("error: " + error);
    return loading.errors.empty() ? kExitDone : kExitFailed;
  };
}

}  // namespace clusterdetect
