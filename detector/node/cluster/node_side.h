#pragma once

#include "node/cluster/request.h"
#include "report/session.h"

namespace clusterdetect {

// What the launcher starts on each node: detection and `doctor`, sent to stdout in frames.
void run_as_node(const Session& session, const NodeRequest& request);

}  // namespace clusterdetect
