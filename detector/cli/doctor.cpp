#include "cli/doctor.h"

#include "cli/check_options.h"
#include "node/framework/catalogue.h"
#include "node/framework/reading.h"

namespace clusterdetect {

Action setup_doctor(CLI::App& app) {
  const auto options = std::make_shared<CheckOptions>();
  add_check_options(app, *options);
  return [options](const Session& session) {
    const Config config = config_of(*options, read_config_text(*options));
    const auto gatherer = make_gatherer(session, config);
    return leave(*gatherer, run_and_report("doctor", doctor_checks(config), *options, *gatherer));
  };
}

void gather_doctor_facts(const Session& session) {
  host_name(*session.host());
  current_time(*session.host());
  run_checks(doctor_checks({}), *make_gatherer(session, {}));
}

}  // namespace clusterdetect
