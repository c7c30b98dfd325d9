#include "node/cluster/node_side.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>
#include <thread>

#include "node/cluster/node_report.h"
#include "node/cluster/responses.h"
#include "node/framework/launch.h"
#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/framework/report.h"
#include "node/framework/runner.h"
#include "report/json.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

Greeting greeting_of(Host& host) {
  Greeting greeting{host_name(host), {}, {}, {}};
  const auto launch = read_launch(host);
  if (!launch) return greeting;
  greeting.rank = launch->rank();
  greeting.size = launch->size();
  // Slurm's name for a node is the one that its administrators type.
  if (launch->kind == LauncherKind::kSrun && !env_value(host, "SLURMD_NODENAME").empty()) {
    greeting.host = env_value(host, "SLURMD_NODENAME");
    greeting.job_hosts = env_value(host, "SLURM_STEP_NODELIST");
  }
  return greeting;
}

}  // namespace

void run_as_node(const Session& session, const NodeRequest& request) {
  std::random_device random;
  const std::string sender = fmt::format("{:08x}{:08x}", random(), random());
  const Greeting greeting = greeting_of(*session.host());
  print_result(greeting_frames(sender, greeting_text(greeting)));

  Config config = parse_config(request.config_text, "the configuration");
  config.timeout = request.timeout;
  Variables variables = session.variables();
  variables.insert(request.variables.begin(), request.variables.end());
  const auto gatherer = make_gatherer(session.with_variables(variables), config);
  gatherer->start<Detection>();
  const Checks checks = select_checks(doctor_checks(config), request.check_ids, {});
  auto report = checks_json({kNodeReportTitle, greeting.host, current_time(*session.host()),
                             run_checks(checks, *gatherer)});
  try {
    report.update(report_json(gatherer->get<Detection>().report));
  } catch (const std::runtime_error& error) {
    print_remark(error.what());  // and system.packages has the error
  }
  const auto text = report.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  for (const auto& frames : report_frames(sender, text)) print_result(frames);
  // srun can drop what it has not yet read when a step that lost a task ends.
  if (!greeting.job_hosts.empty()) std::this_thread::sleep_for(std::chrono::milliseconds(500));
}

}  // namespace clusterdetect
