#include "node/doctor.h"

#include "node/framework/reading.h"
#include "node/framework/registry.h"

namespace clusterdetect {

RunStatus run_doctor(const Session& session, const CheckOptions& options) {
  const Config config = config_of(options, read_config_text(options));
  return run_and_report("doctor", doctor_checks(config), options, *make_gatherer(session, config));
}

void gather_doctor_facts(const Session& session) {
  host_name(*session.host());
  current_time(*session.host());
  run_checks(doctor_checks({}), *make_gatherer(session, {}));
}

}  // namespace clusterdetect
