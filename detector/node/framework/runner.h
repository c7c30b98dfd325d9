// From the options that `doctor`, `verify` and `cluster` share to a report.
#pragma once

#include <memory>
#include <string>

#include "node/framework/check.h"
#include "report/run_status.h"
#include "report/session.h"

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

// The text of --config; empty without one. Throws InputError.
std::string read_config_text(const CheckOptions& options);
// With --timeout on top.
Config config_of(const CheckOptions& options, const std::string& text);

// `also` names packages that are looked for only on request.
std::shared_ptr<Gatherer> make_gatherer(const Session& session, Config config,
                                        const Strings& also = {});

// Lists or runs the chosen checks, and prints and saves the report.
RunStatus run_and_report(const std::string& command, const Checks& checks,
                         const CheckOptions& options, Gatherer& gatherer);

}  // namespace clusterdetect
