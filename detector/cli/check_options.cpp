#include "cli/check_options.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdlib>

namespace clusterdetect {
namespace {

std::string not_empty(const std::string& text) {
  return trim(text).empty() ? "must not be empty" : "";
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

void add_comparison_options(CLI::App& app, ComparisonOptions& options) {
  app.add_flag("--json", options.prints_json, "Print JSON");
  app.add_flag("--all", options.shows_all, "Show everything, even if it does not fit a screen");
}

}  // namespace clusterdetect
