#include "node/framework/registry.h"

namespace clusterdetect {

Checks doctor_checks(const Config& config) {
  Checks all;
  for (const Checks& some :
       {rdma_device_checks(),   port_checks(),        port_health_checks(), gid_checks(),
        provider_checks(),      efa_checks(),         limit_checks(),       nccl_checks(),
        nccl_conf_checks(),     nccl_plugin_checks(), network_checks(),     nvlink_checks(),
        nvlink_health_checks(), gpu_checks(),         cuda_driver_checks(), gpu_pcie_checks(),
        gpu_health_checks(),    gpu_use_checks(),     xid_checks(),         fabric_manager_checks(),
        gpu_direct_checks(),    acs_checks(),         amd_checks(),         npu_checks(),
        cann_checks(),          mpi_checks(),         system_checks(),      site_checks(config)}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace clusterdetect
