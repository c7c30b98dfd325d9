#include "core/special/strategies.h"

namespace clusterdetect {

bool apply_strategy(const std::string& name, Package& package) {
  for (const auto& [known, apply] : {std::pair{"cuda", &apply_cuda_strategy},
                                     {"cuda-library", &apply_cuda_library_strategy},
                                     {"torch", &apply_torch_strategy},
                                     {"gloo", &apply_gloo_strategy},
                                     {"hccl", &apply_hccl_strategy},
                                     {"mpi", &apply_mpi_strategy},
                                     {"nccl", &apply_nccl_strategy},
                                     {"rccl", &apply_rccl_strategy},
                                     {"rdma-core", &apply_rdma_core_strategy}}) {
    if (name != known) continue;
    apply(package);
    return true;
  }
  return false;
}

}  // namespace clusterdetect
