#include "node/framework/catalogue.h"

namespace clusterdetect {

Checks doctor_checks(const Config& config) {
  Checks all;
  for (const Checks& some :
       {rdma_checks(), provider_checks(), efa_checks(), limit_checks(), nccl_checks(),
        network_checks(), nvlink_checks(), nvlink_health_checks(), gpu_checks(), acs_checks(),
        npu_checks(), cann_checks(), mpi_checks(), system_checks(), site_checks(config)}) {
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace clusterdetect
