#pragma once

#include "node/framework/check.h"

namespace clusterdetect {

// Every check of `doctor`, in the order of the report.
Checks doctor_checks(const Config& config);

// One function a file.
Checks rdma_device_checks();
Checks port_checks();
Checks port_health_checks();
Checks gid_checks();
Checks provider_checks();
Checks efa_checks();
Checks limit_checks();
Checks nccl_checks();
Checks nccl_conf_checks();
Checks nccl_plugin_checks();
Checks network_checks();
Checks nvlink_checks();
Checks nvlink_health_checks();
Checks gpu_checks();
Checks cuda_driver_checks();
Checks gpu_pcie_checks();
Checks gpu_health_checks();
Checks gpu_use_checks();
Checks xid_checks();
Checks fabric_manager_checks();
Checks gpu_direct_checks();
Checks acs_checks();
Checks amd_checks();
Checks npu_checks();
Checks cann_checks();
Checks mpi_checks();
Checks system_checks();
Checks site_checks(const Config& config);

}  // namespace clusterdetect
