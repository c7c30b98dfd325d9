// The options and the output that `doctor`, `verify` and `cluster` share.
#pragma once

#include <memory>
#include <string>

#include "cli/command.h"
#include "node/framework/report.h"

namespace clusterdetect {

struct CheckOptions {
  Strings only;
  Strings skip;
  std::string config_file;
  double timeout = 0;  // 0: not given

  bool lists = false;
  bool shows_all = false;
  bool fails_fast = false;
  bool prints_json = false;
  std::string output_file;
  std::string junit_file;
};

// --only, --skip, --config and --timeout.
void add_selection_options(CLI::App& app, CheckOptions& options);
// Those, and all that concern the output.
void add_check_options(CLI::App& app, CheckOptions& options);

// The text of --config; empty without one. Throws InputError.
std::string read_config_text(const CheckOptions& options);
// With --timeout on top.
Config config_of(const CheckOptions& options, const std::string& text);

// `also` names packages that are looked for only on request.
std::shared_ptr<Gatherer> make_gatherer(const Session& session, Config config,
                                        const Strings& also = {});

// Lists or runs the chosen checks, prints and saves the report, and gives the exit status.
int run_and_report(const std::string& command, const Checks& checks, const CheckOptions& options,
                   Gatherer& gatherer);

// Gives `status` back, or exits with it if a thread is stuck: that may still use static objects.
int leave(const Gatherer& gatherer, int status);

// One line on stderr that each call replaces, if that is a terminal. Empty text clears it.
void show_progress(std::string_view text);

}  // namespace clusterdetect
