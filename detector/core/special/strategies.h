// The few packages that need code. A .package file names one of these with `Strategy:`.
#pragma once

#include "core/model/package.h"

namespace clusterdetect {

void apply_cuda_strategy(Package& package);
void apply_cuda_library_strategy(Package& package);
void apply_torch_strategy(Package& package);
void apply_gloo_strategy(Package& package);
void apply_hccl_strategy(Package& package);
void apply_mpi_strategy(Package& package);
void apply_nccl_strategy(Package& package);
void apply_rccl_strategy(Package& package);
void apply_rdma_core_strategy(Package& package);

}  // namespace clusterdetect
