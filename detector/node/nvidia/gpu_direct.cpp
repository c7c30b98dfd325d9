// Whether an RDMA adapter can reach the memory of NVIDIA GPUs.
#include <algorithm>

#include "node/framework/registry.h"
#include "node/nvidia/nvidia_facts.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

struct PeerMemory {
  static constexpr const char* kSubject = "the peer memory modules";
  static PeerMemory gather(Gatherer& gatherer) {
    Host& host = gatherer.host();
    PeerMemory memory{{}, leading_version(read_value(host, "/proc/sys/kernel/osrelease"))};
    for (const char* path :  // those that NCCL tries
         {"/sys/module/nvidia_peermem/version", "/sys/kernel/mm/memory_peers/nv_mem/version",
          "/sys/kernel/mm/memory_peers/nv_mem_nc/version"}) {
      if (memory.evidence.empty() && exists(host, path)) memory.evidence = path;
    }
    return memory;
  }
  std::string evidence;
  std::string kernel;
};

Verdict judge_direct(const GpuPresence& gpus, const RdmaDevices& devices, const RdmaRole& role,
                     const PeerMemory& memory, const NvidiaModule& module) {
  if (gpus.count == 0) return skipped(kNoNvidiaGpu);
  if (devices.all.empty()) return skipped(kNoRdmaDevice);
  if (!memory.evidence.empty()) return Verdict().pass("peer memory is loaded: " + memory.evidence);
  if (std::all_of(devices.all.begin(), devices.all.end(), std::mem_fn(&RdmaDevice::is_efa))) {
    return skipped("EFA's driver reaches GPU memory by itself");
  }
  if (module.is_open && compare_versions(memory.kernel, "5.12") >= 0) {
    return Verdict().pass("the open kernel driver offers DMA-BUF, on Linux " + memory.kernel);
  }
  if (role.kind != RdmaRole::Kind::kFabric) return skipped("no adapter here is meant for RDMA");
  return Verdict().warn(
      "nvidia_peermem is not loaded, and DMA-BUF needs the open kernel driver on Linux 5.12 or "
      "later, so RDMA traffic goes through the host's memory");
}

}  // namespace

Checks gpu_direct_checks() {
  return {make_check("gpu.direct", "RDMA adapters can reach GPU memory",
                     "modprobe nvidia_peermem, which needs NVIDIA's OFED or DOCA; or use the open "
                     "kernel driver",
                     judge_direct)};
}

}  // namespace clusterdetect
