// How NCCL and RCCL tell their versions.
#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// "2.21.5+cuda12.4", from the banner that NCCL and RCCL print: "<name> version ...".
std::string collective_banner(Host& host, const std::string& library, const std::string& name);

}  // namespace clusterdetect
