#pragma once

#include "node/framework/runner.h"

namespace clusterdetect {

RunStatus run_doctor(const Session& session, const CheckOptions& options);

// Asks the session's host all that `doctor` asks without a configuration, so that a capture
// holds the answers.
void gather_doctor_facts(const Session& session);

}  // namespace clusterdetect
