#include "cli/check_options.h"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "node/framework/reading.h"
#include "process/groups.h"
#include "report/input.h"
#include "report/json.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

std::string not_empty(const std::string& text) {
  return trim(text).empty() ? "must not be empty" : "";
}

std::string file_content(const CheckReport& report, const CheckOptions& options) {
  const std::string name = options.prints_json ? "" : lower(options.output_file);
  if (ends_with(name, ".xml")) return checks_junit(report);
  if (ends_with(name, ".txt") || ends_with(name, ".log")) return checks_text(report, {false, true});
  return dump_json(checks_json(report));
}

}  // namespace

void add_selection_options(CLI::App& app, CheckOptions& options) {
  app.add_option("--only", options.only, "Run only the checks with this id or prefix")
      ->type_name("ID,...")
      ->check(not_empty);
  app.add_option("--skip", options.skip, "Leave out the checks with this id or prefix")
      ->type_name("ID,...");
  app.add_option("--config", options.config_file, "A site's expectations and own checks (TOML)")
      ->type_name("FILE")
      ->check(not_empty);
  app.add_option("--timeout", options.timeout, "Give up on a tool or a read after this long")
      ->type_name("SECONDS")
      ->check([](const std::string& text) {
        const double seconds = std::strtod(text.c_str(), nullptr);
        return seconds > 0 && seconds <= kLongestTimeout
                   ? ""
                   : fmt::format("must be a number of seconds, above 0 and up to {}",
                                 kLongestTimeout);
      });
}

void add_check_options(CLI::App& app, CheckOptions& options) {
  add_selection_options(app, options);
  app.add_flag("--list", options.lists, "List the checks, and run none");
  app.add_flag("--all", options.shows_all, "Show each skipped check, and why");
  app.add_flag("--fail-fast", options.fails_fast, "Stop at the first check that fails");
  app.add_flag("--json", options.prints_json, "Print JSON");
  app.add_option("--output", options.output_file,
                 "Also save the report: JSON, or JUnit for .xml, or text for .txt and .log")
      ->type_name("FILE")
      ->check(not_empty);
  app.add_option("--junit", options.junit_file, "Also save the report as JUnit XML")
      ->type_name("FILE")
      ->check(not_empty);
}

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
  return std::make_shared<Gatherer>(session.host(), std::move(config), [session, also] {
    return session.detect(Depth::kEveryCopy, also);
  });
}

int run_and_report(const std::string& command, const Checks& checks, const CheckOptions& options,
                   Gatherer& gatherer) {
  const Checks chosen = select_checks(checks, options.only, options.skip);
  if (options.lists) {
    print_result(options.prints_json ? dump_json(check_list_json(chosen))
                                     : check_list_text(chosen));
    return kExitDone;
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
  if (pending_interrupt() != 0) return kExitFailed;
  print_result(options.prints_json ? dump_json(checks_json(report))
                                   : checks_text(report, {use_colour(), options.shows_all}));
  if (!options.output_file.empty()) {
    write_own_file(options.output_file, file_content(report, options), report.title);
  }
  if (!options.junit_file.empty()) {
    write_own_file(options.junit_file, checks_junit(report), report.title);
  }
  return any_failed(report.results) ? kExitFailed : kExitDone;
}

int leave(const Gatherer& gatherer, int status) {
  if (gatherer.is_busy()) std::quick_exit(status);
  return status;
}

void show_progress(std::string_view text) {
  const char* terminal = std::getenv("TERM");
  if (::isatty(STDERR_FILENO) == 0 || (terminal != nullptr && std::string_view(terminal) == "dumb"))
    return;
  fmt::print(stderr, "\r\x1b[K{}", text);
}

}  // namespace clusterdetect
