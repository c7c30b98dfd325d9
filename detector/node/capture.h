#pragma once

#include "report/session.h"

namespace clusterdetect {

// Saves what detection and `doctor` read, and what `detect loads` reads for each of `programs`.
void save_capture(const Session& session, const std::string& path, const Strings& programs);

}  // namespace clusterdetect
