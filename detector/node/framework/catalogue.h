#pragma once

#include "node/framework/check.h"

namespace clusterdetect {

// Every check of `doctor`, in the order of the report.
Checks doctor_checks(const Config& config);

// One function a file.
Checks rdma_checks();
Checks provider_checks();
Checks efa_checks();
Checks limit_checks();
Checks nccl_checks();
Checks network_checks();
Checks nvlink_checks();
Checks nvlink_health_checks();
Checks gpu_checks();
Checks acs_checks();
Checks npu_checks();
Checks cann_checks();
Checks mpi_checks();
Checks system_checks();
Checks site_checks(const Config& config);

}  // namespace clusterdetect
