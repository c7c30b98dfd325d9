// How NCCL and RCCL tell their versions.
#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// "2.21.5+cuda12.4", from the banner that NCCL and RCCL print: "<name> version ...".
std::string collective_banner(Host& host, const std::string& library, const std::string& name);
// From NCCL_MAJOR, NCCL_MINOR and NCCL_PATCH.
std::string collective_header_version(Host& host, const Package& package, const Install& install);

}  // namespace clusterdetect
