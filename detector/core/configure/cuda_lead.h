#pragma once

#include "core/configure/reply.h"

namespace clusterdetect {

// Leads CMake's own modules to the chosen toolkit, where they would not find it by themselves.
void lead_to_toolkit(Reply& reply, const Report& report);

}  // namespace clusterdetect
