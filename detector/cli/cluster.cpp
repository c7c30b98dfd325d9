#include "node/cluster/cluster.h"

#include <CLI/CLI.hpp>

#include "cli/check_options.h"
#include "node/cluster/node_side.h"

namespace clusterdetect {

Action setup_cluster(CLI::App& app) {
  const auto options = std::make_shared<ClusterOptions>();
  add_selection_options(app, options->checks);
  // An open-ended list would swallow the "--" before the launcher.
  for (const char* list : {"--only", "--skip"}) app.get_option(list)->allow_extra_args(false);
  add_comparison_options(app, options->comparison);
  app.add_option("--output", options->output_directory, "Save each node's report here")
      ->type_name("DIR");
  app.add_option("--expect", options->expected, "The hosts, or how many, that must report")
      ->type_name("HOSTS|N");
  app.add_option("--program", options->program,
                 "Where detect is on the nodes, if not where it is here")
      ->type_name("PATH");
  const CLI::Option* request = app.add_option("--as-node")->group("");
  app.add_option("LAUNCHER", options->launcher, "After --, such as: srun -N 64");
  return [options, request](const Session& session) {
    if (request->count() == 0) return exit_code(run_cluster(session, *options));
    run_as_node(session, decode_request(request->as<std::string>()));
    // The verdicts are in the report. Any other status would make a launcher end the other nodes.
    return kExitDone;
  };
}

}  // namespace clusterdetect
