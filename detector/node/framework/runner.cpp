#include "node/framework/runner.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "node/framework/reading.h"
#include "node/framework/report.h"
#include "process/groups.h"
#include "report/input.h"
#include "report/json.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

std::string file_content(const CheckReport& report, const CheckOptions& options) {
  const std::string name = options.prints_json ? "" : lower(options.output_file);
  if (ends_with(name, ".xml")) return checks_junit(report);
  if (ends_with(name, ".txt") || ends_with(name, ".log")) return checks_text(report, {false, true});
  return dump_json(checks_json(report));
}

}  // namespace

std::string read_config_text(const CheckOptions& options) {
  constexpr std::size_t kMostMegabytes = 1;
  return options.config_file.empty() ? "" : read_user_file(options.config_file, kMostMegabytes);
}

Config config_of(const CheckOptions& options, const std::string& text) {
  Config config = parse_config(text, options.config_file);
  if (options.timeout > 0) config.timeout = options.timeout;
  return config;
}

std::shared_ptr<Gatherer> make_gatherer(const Session& session, Config config,
                                        const Strings& also) {
  raise_descriptor_limit();
  return std::make_shared<Gatherer>(
      session.host(), std::move(config), session.variables(),
      [session, also] { return session.detect(Depth::kEveryCopy, also); });
}

RunStatus run_and_report(const std::string& command, const Checks& checks,
                         const CheckOptions& options, Gatherer& gatherer) {
  const Checks chosen = select_checks(checks, options.only, options.skip);
  if (options.lists) {
    print_result(options.prints_json ? dump_json(check_list_json(chosen))
                                     : check_list_text(chosen));
    return RunStatus::kSucceeded;
  }
  Host& host = gatherer.host();
  CheckReport report{"ClusterDetect " + command, host_name(host), current_time(host), {}};
  for (const auto& file : {options.output_file, options.junit_file}) {
    if (!file.empty()) refuse_foreign_file(file, report.title);
  }
  report.results = run_checks(chosen, gatherer, options.fails_fast, [&](std::size_t turn) {
    show_progress(fmt::format("[{}/{}] {} ...", turn + 1, chosen.size(), chosen[turn].id));
  });
  show_progress("");
  if (pending_interrupt() != 0) return RunStatus::kFailed;
  print_result(options.prints_json ? dump_json(checks_json(report))
                                   : checks_text(report, {use_colour(), options.shows_all}));
  if (!options.output_file.empty()) {
    write_own_file(options.output_file, file_content(report, options), report.title);
  }
  if (!options.junit_file.empty()) {
    write_own_file(options.junit_file, checks_junit(report), report.title);
  }
  return any_failed(report.results) ? RunStatus::kFailed : RunStatus::kSucceeded;
}

}  // namespace clusterdetect
