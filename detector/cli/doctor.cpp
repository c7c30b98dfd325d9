#include "node/doctor.h"

#include "cli/check_options.h"

namespace clusterdetect {

Action setup_doctor(CLI::App& app) {
  const auto options = std::make_shared<CheckOptions>();
  add_check_options(app, *options);
  return [options](const Session& session) { return exit_code(run_doctor(session, *options)); };
}

}  // namespace clusterdetect
