#include <CLI/CLI.hpp>

#include "cli/check_options.h"
#include "node/cluster/saved_reports.h"

namespace clusterdetect {

Action setup_compare(CLI::App& app) {
  const auto options = std::make_shared<ComparisonOptions>();
  const auto arguments = std::make_shared<Strings>();
  add_comparison_options(app, *options);
  app.add_option("FILE", *arguments, "Saved JSON reports, or directories of them")->required();
  return [options, arguments](const Session& /*session*/) {
    return exit_code(print_comparison(compare_saved_reports(*arguments), *options));
  };
}

}  // namespace clusterdetect
