// Whether all GPUs are there, and whether an adapter can reach their memory.
#include <fmt/format.h>

#include <algorithm>

#include "node/framework/catalogue.h"
#include "node/framework/pci.h"
#include "node/framework/wording.h"
#include "node/nvidia/nvidia_facts.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

void add_traits(Verdict& verdict, const GpuDetails& details, const NvlinkStatus& links) {
  Strings models;
  Strings firmware;
  for (const auto& [index, gpu] : links.gpus) add_once(models, gpu.model);
  if (details.query) {
    for (const auto& gpu : details.query->gpus) {
      add_once(models, gpu.model);
      add_once(firmware, gpu.firmware);
    }
    verdict.traits["NVIDIA driver"] = details.query->driver;
  }
  std::sort(models.begin(), models.end());
  std::sort(firmware.begin(), firmware.end());
  verdict.traits["GPU model"] = some_of(models, 4);
  verdict.traits["GPU firmware"] = some_of(firmware, 4);
}

void compare_with_bus(Verdict& verdict, std::size_t count, const Pci& pci, bool may_be_subset) {
  if (pci.gpus.size() <= count) return;
  Strings unbound;
  for (const auto& gpu : pci.gpus) {
    if (gpu.driver != "nvidia") unbound.push_back(gpu.address);
  }
  const auto text = fmt::format("PCI shows {} GPUs and nvidia-smi {}", pci.gpus.size(), count);
  if (!unbound.empty()) {
    verdict.fail(fmt::format("{}; the driver does not hold {}", text, join(unbound, ", ")));
  } else if (may_be_subset) {
    verdict.note(text + "; a job or a container may be given only some");
  } else {
    verdict.fail(text);
  }
}

Verdict judge_count(const Config& config, const GpuPresence& presence, const Pci& pci,
                    const GpuDetails& details, const NvlinkStatus& links) {
  Verdict verdict;
  std::size_t count = presence.count;
  if (details.run.was_run()) {
    for (const ToolRun* run : {&details.run, &links.run}) {
      if (run->has_exited() &&
          (run->finished.code == 15 || contains(run->finished.output, "GPU is lost"))) {
        return verdict.fail("a GPU is lost: " + run->complaint());
      }
    }
    count = std::max(details.query ? details.query->gpus.size() : 0, links.gpus.size());
    // The list of links leaves GPUs out, so it cannot stand in for a query that was cut short.
    if (count == 0 || !details.run.has_exited()) {
      verdict = judge_nvidia_call(details.run, details.query.has_value());
      if (!verdict.findings.empty()) return verdict;
    }
    compare_with_bus(verdict, count, pci, presence.may_be_subset);
    add_traits(verdict, details, links);
  }
  if (count > 0) verdict.traits["GPUs"] = std::to_string(count);
  if (count != config.gpu_count.value_or(count)) {
    return verdict.fail(fmt::format("{}; expected {}", counted(count, "GPU"), *config.gpu_count));
  }
  if (count == 0) return verdict.note("no NVIDIA GPU");
  if (!details.run.was_run()) verdict.note(details.run.why_not);
  return verdict.pass(counted(count, "GPU"));
}

struct PeerMemory {
  static constexpr const char* kSubject = "the peer memory modules";
  static PeerMemory gather(Gatherer& gatherer) {
    for (const char* path :  // those that NCCL tries
         {"/sys/module/nvidia_peermem/version", "/sys/kernel/mm/memory_peers/nv_mem/version",
          "/sys/kernel/mm/memory_peers/nv_mem_nc/version"}) {
      if (exists(gatherer.host(), path)) return {path};
    }
    return {};
  }
  std::string evidence;
};

Verdict judge_direct(const GpuPresence& gpus, const RdmaDevices& devices,
                     const PeerMemory& module) {
  if (gpus.count == 0) return skipped("no NVIDIA GPU");
  if (devices.all.empty()) return skipped(kNoRdmaDevice);
  if (!module.evidence.empty()) return Verdict().pass("peer memory is loaded: " + module.evidence);
  if (std::all_of(devices.all.begin(), devices.all.end(), std::mem_fn(&RdmaDevice::is_efa))) {
    return skipped("EFA's driver reaches GPU memory by itself");
  }
  return Verdict().warn(
      "nvidia_peermem is not loaded, so GPUDirect RDMA works only through DMA-BUF (the open kernel "
      "driver, on Linux 5.12 or later)");
}

}  // namespace

Checks gpu_checks() {
  return {
      make_check(
          "gpu.count", "The driver sees every GPU",
          "look for Xid or RmInitAdapter errors in dmesg; power-cycle the node, and reseat a "
          "GPU that stays away",
          judge_count),
      make_check("gpu.direct", "RDMA adapters can reach GPU memory", "modprobe nvidia_peermem",
                 judge_direct),
  };
}

}  // namespace clusterdetect
