// One kind of facts for each call of nvidia-smi, so that the calls run at once.
#pragma once

#include "node/framework/context.h"
#include "node/framework/reading.h"
#include "node/nvidia/gpu_query.h"
#include "node/nvidia/nvidia_output.h"

namespace clusterdetect {

// A call that fails only because no GPU is here, or none was given to this job, counts as not run.
struct SmiRun : ToolRun {
  bool has_no_gpu = false;
};

struct NvlinkStatus {
  static constexpr const char* kSubject = "nvidia-smi nvlink -s";
  static NvlinkStatus gather(Gatherer& gatherer);
  SmiRun run;
  LinksByGpu gpus;
};

struct NvlinkCounters {
  static constexpr const char* kSubject = "nvidia-smi nvlink -e";
  static NvlinkCounters gather(Gatherer& gatherer);
  SmiRun run;
  LinksByGpu gpus;
};

struct NvlinkCapabilities {
  static constexpr const char* kSubject = "nvidia-smi nvlink -c";
  static NvlinkCapabilities gather(Gatherer& gatherer);
  SmiRun run;
  CapabilitiesByGpu gpus;
};

struct GpuTopology {
  static constexpr const char* kSubject = "nvidia-smi topo -m";
  static GpuTopology gather(Gatherer& gatherer);
  SmiRun run;
  Topology peers;
};

struct GpuDetails {
  static constexpr const char* kSubject = "nvidia-smi -q -x";
  static GpuDetails gather(Gatherer& gatherer);
  SmiRun run;
  std::optional<GpuQuery> query;

  [[nodiscard]] const std::vector<QueriedGpu>& gpus() const;
};

// How many NVIDIA GPUs the node has, by the quickest source that knows of any.
struct GpuPresence {
  static constexpr const char* kSubject = "the list of GPUs";
  static GpuPresence gather(Gatherer& gatherer);
  std::size_t count = 0;
  DeviceShare share;
};

// The kernel module, as it describes itself.
struct NvidiaModule {
  static constexpr const char* kSubject = "the NVIDIA kernel module";
  static NvidiaModule gather(Gatherer& gatherer);
  std::string version;  // empty if it is not loaded
  bool is_open = false;
};

constexpr const char* kNoNvidiaGpu = "no NVIDIA GPU";
constexpr const char* kResetGpuFix =
    "drain the node, then reset the GPU as root (nvidia-smi -r -i ADDRESS) or reboot";
constexpr const char* kDriverMismatchFix =
    "after a driver upgrade, drain the node and reboot; otherwise take the other copy of the "
    "driver's libraries off LD_LIBRARY_PATH or out of the image";

// The error for a call that failed, or that printed something and nothing that `is_understood`.
// A verdict without findings if the call went well. It keeps the tail of the output.
Verdict judge_nvidia_call(const ToolRun& run, bool is_understood);

// Gives a verdict on each GPU of the query, and says once what several have in common.
// `if_silent` is the reason to skip when there is no finding at all.
Verdict judge_each_gpu(const GpuDetails& details, const std::string& if_silent,
                       const std::function<Verdict(const QueriedGpu&)>& judge);

}  // namespace clusterdetect
