#pragma once

#include "report/session.h"

namespace clusterdetect {

// Asks the session's host all that `doctor` asks without a configuration, so that a capture
// holds the answers.
void gather_doctor_facts(const Session& session);

}  // namespace clusterdetect
