// Ways of telling a version that several packages share.
#pragma once

#include "core/resolve/finder.h"

namespace clusterdetect {

// "44.0" of libibverbs.so.1.14.44.0: rdma-core's libraries end in its release.
std::string rdma_core_version(Host& host, const std::string& library);
void inspect_rdma_core(Finder& finder, const Package& package, Install& install);

// The Version of the .pc file beside a library.
std::string pkg_config_version(Host& host, const Package& package, const std::string& library);

// "2.21.5+cuda12.4", from the banner that NCCL and RCCL print: "<name> version ...".
std::string collective_banner(Host& host, const std::string& library, const std::string& name);
// From NCCL_MAJOR, NCCL_MINOR and NCCL_PATCH.
std::string collective_header_version(Host& host, const Package& package, const Install& install);

}  // namespace clusterdetect
