#include "node/cluster/cluster.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/path.h"
#include "node/cluster/host_ranges.h"
#include "node/cluster/launcher.h"
#include "node/cluster/request.h"
#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "process/groups.h"
#include "report/installation.h"
#include "report/json.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

using namespace std::chrono_literals;

NodeRequest request_of(const Session& session, const CheckOptions& options,
                       const std::string& config_text, const Config& config) {
  NodeRequest request{
      session.variables(), config_text, {}, config.timeout.value_or(kDefaultTimeout)};
  // This launch is ours and not the job's, so that check is run only if it is asked for.
  const Strings skip =
      options.only.empty() ? Strings{join(options.skip, ","), "mpi.launch"} : options.skip;
  for (const auto& check : select_checks(doctor_checks(config), options.only, skip)) {
    request.check_ids.push_back(check.id);
  }
  return request;
}

LaunchTimeouts launch_timeouts(const Config& config) {
  const std::chrono::duration<double> timeout(config.timeout.value_or(kDefaultTimeout));
  // A node needs a moment after its own deadline to report what timed out.
  const auto later = std::chrono::ceil<std::chrono::milliseconds>(timeout) + 3s;
  return {config.timeout ? later : 10min, later};
}

void apply_expect_option(ExpectedNodes& expected_nodes, const std::string& expected) {
  if (expected.empty()) return;
  const auto count = whole_number(trim(expected));
  expected_nodes.count = count.value_or(0);
  if (!count) expected_nodes.hosts = unfold_hosts(expected);
  if (count ? *count == 0 || *count > kMostNodes : expected_nodes.hosts.empty()) {
    throw InputError(
        fmt::format("--expect takes a count or hosts such as gpu[01-64], up to {}", kMostNodes));
  }
}

// Before the launch, which may have waited long in a queue.
void prepare_directory(const std::string& directory) {
  if (directory.empty()) return;
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (!error && ::access(directory.c_str(), W_OK | X_OK) != 0)
    error.assign(errno, std::generic_category());
  if (error) throw_write_error("cannot write into " + directory, error.value());
}

NodeReport report_of(const NodeResponse& node) {
  NodeReport report{{}, node.host, node.why_lost, {}, {}, {}};
  try {
    if (!node.report.empty()) report = parse_node_report(node.report);
  } catch (const InputError& error) {
    report.lost = fmt::format("its report is unusable: {}", error.what());
  }
  report.name = node.name;
  return report;
}

// A lost node gets a file too, or an earlier run's report would be taken for this run's.
void save(const std::string& directory, const NodeResponse& node, const std::string& why_lost) {
  nlohmann::ordered_json json = {
      {"schema", 1}, {"report", kNodeReportTitle}, {"name", node.name}, {"host", node.host}};
  if (why_lost.empty()) {
    json.update(nlohmann::ordered_json::parse(node.report));
  } else {
    json["lost"] = why_lost;
  }
  const std::string file = percent_encode(node.name, "/ ").substr(0, 200) + ".json";
  write_own_file(join_path(directory, file), dump_json(json), kNodeReportTitle);
}

// A mistyped setting is refused here, not by each node.
void refuse_bad_settings(Gatherer& gatherer) {
  try {
    gatherer.get<Detection>();
  } catch (const TimeoutError& error) {
    print_remark(error.what());  // a mount that hangs here may be in order on the nodes
  }
}

}  // namespace

RunStatus run_cluster(const Session& session, const ClusterOptions& options) {
  Host& host = *session.host();
  if (options.launcher.empty()) throw InputError("name a launcher: detect cluster -- srun -N 4");
  if (host.is_rooted() || host.is_replay())
    throw InputError("cluster starts processes, so it takes neither --root nor --replay");
  const std::string config_text = read_config_text(options.checks);
  const Config config = config_of(options.checks, config_text);
  const NodeRequest request = request_of(session, options.checks, config_text, config);
  const auto gatherer = make_gatherer(session, config);
  refuse_bad_settings(*gatherer);
  LaunchPlan plan = plan_launch(host, options.launcher,
                                {options.program.empty() ? own_program() : options.program,
                                 "cluster", "--as-node", encode_request(request)});
  apply_expect_option(plan.expected_nodes, options.expected);
  prepare_directory(options.output_directory);

  const DeferredInterrupt deferred;  // what has arrived is still shown
  StreamReader reader;
  show_progress("waiting for " + options.launcher[0] + " ...");
  const std::string trouble = run_launcher(plan.command, launch_timeouts(config), reader, [&] {
    show_progress(fmt::format("heard from {} ...", counted(reader.senders().size(), "node")));
  });
  show_progress("");

  Comparer comparer;
  const auto nodes = collect_responses(reader, plan.expected_nodes, trouble);
  Strings reasons;
  for (const auto& node : nodes) {
    const NodeReport report = report_of(node);
    comparer.add(report);
    reasons.push_back(report.lost);
  }
  Comparison comparison = comparer.finish();
  if (!comparison.lost.empty()) comparison.launcher_output = reader.launcher_messages();
  const RunStatus status = print_comparison(comparison, options.comparison);
  for (std::size_t i = 0; i < nodes.size() && !options.output_directory.empty(); ++i) {
    // Without a host there is no file that a later run would replace.
    if (!nodes[i].host.empty()) save(options.output_directory, nodes[i], reasons[i]);
  }
  return status;
}

}  // namespace clusterdetect
