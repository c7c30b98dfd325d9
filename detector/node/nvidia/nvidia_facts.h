// One kind of facts for each call of nvidia-smi, so that the calls run at once.
#pragma once

#include "node/framework/reading.h"
#include "node/nvidia/nvidia_output.h"

namespace clusterdetect {

struct NvlinkStatus {
  static constexpr const char* kSubject = "nvidia-smi nvlink -s";
  static NvlinkStatus gather(Gatherer& gatherer);
  ToolRun run;
  LinksByGpu gpus;
};

struct NvlinkCounters {
  static constexpr const char* kSubject = "nvidia-smi nvlink -e";
  static NvlinkCounters gather(Gatherer& gatherer);
  ToolRun run;
  LinksByGpu gpus;
};

struct GpuTopology {
  static constexpr const char* kSubject = "nvidia-smi topo -m";
  static GpuTopology gather(Gatherer& gatherer);
  ToolRun run;
  Topology peers;
};

struct GpuDetails {
  static constexpr const char* kSubject = "nvidia-smi -q -x";
  static GpuDetails gather(Gatherer& gatherer);
  ToolRun run;
  std::optional<GpuQuery> query;
};

// How many GPUs there are, by the quickest source that knows of any.
struct GpuPresence {
  static constexpr const char* kSubject = "the list of GPUs";
  static GpuPresence gather(Gatherer& gatherer);
  std::size_t count = 0;
  bool may_be_subset = false;  // a job or a container, which may be given only some
};

// The error for a call that failed, or that printed something and nothing that `is_understood`.
// A verdict without findings if the call went well. It keeps the tail of the output.
Verdict judge_nvidia_call(const ToolRun& run, bool is_understood);

}  // namespace clusterdetect
