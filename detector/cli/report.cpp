#include <CLI/CLI.hpp>

#include "cli/command.h"
#include "core/render/cmake.h"
#include "core/render/summary.h"
#include "report/explanation.h"
#include "report/json.h"
#include "report/output.h"
#include "report/shell.h"

namespace clusterdetect {

Action setup_report(CLI::App& app) {
  CLI::Option* cmake =
      app.add_flag("--cmake", "Print set(... CACHE ...) lines, for cmake -C or include()");
  CLI::Option* json = app.add_flag("--json", "Print the whole report as JSON")->excludes(cmake);
  CLI::Option* env =
      app.add_flag("--env", "Print export lines for a POSIX shell")->excludes(cmake, json);
  CLI::Option* force =
      app.add_flag("--force", "With --cmake: replace entries that a tree already has")
          ->needs(cmake);
  app.footer(R"(Examples:
  detect                                 what was found, where, and why not
  detect --require 'NCCL>=2.18'          exit 1 without it
  detect --cmake > hints.cmake           then: cmake -C hints.cmake ...
  detect explain nccl                    every place that was tried
  detect run -- pip install .            build a project that you cannot edit
  detect capture node.json               then, anywhere: detect --replay node.json

Exit status: 0 done, 1 a requirement or check failed, 2 bad usage or input.)");
  return [=](const Session& session) {
    Variables variables = session.variables();
    variables["ClusterDetect__FOR_CMAKE"] = *cmake ? "ON" : "OFF";
    const Report report =
        session.with_variables(variables).detect(*json ? Depth::kEveryCopy : Depth::kFirstUsable);
    if (*json) {
      print_result(dump_json(report_json(report)));
    } else if (!*cmake && !*env) {
      print_result(join(summary_lines(report, use_colour()), "\n") + "\n");
    } else if (!report.failed()) {
      print_result(*cmake ? cmake_cache_script(report, static_cast<bool>(*force))
                          : shell_exports(report));
    }
    return exit_code(print_problems(report));
  };
}

Action setup_explain(CLI::App& app) {
  CLI::Option* name = app.add_option("PKG", "Gloo, IBVerbs, NCCL, MPI, ...")->required();
  app.footer("Example:\n  detect explain nccl -D NCCL_ROOT=/opt/nccl");
  return [name](const Session& session) {
    const Package& package = package_named(name->as<std::string>(), "explain");
    const Report report = session.detect(Depth::kEveryCopy, {package.name});
    print_result(explain_search(report, *report.outcome(package.key()), use_colour()));
    return exit_code(print_problems(report));
  };
}

}  // namespace clusterdetect
