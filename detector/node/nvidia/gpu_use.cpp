// How NVIDIA GPUs are set up, and what occupies them.
#include <fmt/format.h>

#include <set>

#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/nvidia/gpu_models.h"
#include "node/nvidia/nvidia_facts.h"

namespace clusterdetect {
namespace {

// Warns once of each setting in which a GPU falls short of another of its model.
void compare_with_peers(Verdict& verdict, const QueriedGpu& gpu,
                        const std::vector<QueriedGpu>& all) {
  const auto find_peer = [&](const auto& is_better) -> const QueriedGpu* {
    for (const auto& peer : all) {
      if (peer.model == gpu.model && !peer.is_lost && is_better(peer)) return &peer;
    }
    return nullptr;
  };
  const auto is_5_percent_short = [](std::uint64_t own, std::uint64_t other) {
    return own > 0 && own < other / 20 * 19;
  };
  const GpuMemory& memory = gpu.memory;
  const auto has_more_ecc = [&](const QueriedGpu& peer) {
    return memory.has_ecc == false && peer.memory.has_ecc == true;
  };
  // ECC and MIG both take memory away.
  const auto has_more_memory = [&](const QueriedGpu& peer) {
    return memory.has_ecc == peer.memory.has_ecc && !gpu.has_mig &&
           is_5_percent_short(memory.mebibytes, peer.memory.mebibytes) &&
           gpu_model(gpu.model).form != GpuForm::kCard;
  };
  const auto has_more_power = [&](const QueriedGpu& peer) {
    return gpu.default_power_limit == peer.default_power_limit &&
           is_5_percent_short(gpu.power_limit, peer.power_limit);
  };
  if (find_peer(has_more_ecc) != nullptr) {
    verdict.warn(
        "ECC is off, but on for another GPU of this model",
        "unless that is meant: nvidia-smi -e 1 -i ADDRESS, which takes effect at the next reboot");
  }
  if (const QueriedGpu* peer = find_peer(has_more_memory)) {
    verdict.warn(fmt::format("{} MiB of memory, but another GPU of this model has {}",
                             memory.mebibytes, peer->memory.mebibytes),
                 "ask the vendor why this GPU has less memory");
  }
  if (const QueriedGpu* peer = find_peer(has_more_power)) {
    verdict.warn(
        fmt::format("its power limit is {} W, but another GPU of this model has {} W",
                    gpu.power_limit, peer->power_limit),
        "find out who set the limits; within the node's power budget, nvidia-smi -pl WATTS "
        "-i ADDRESS evens them");
  }
}

// Cards of one model come from many makers, but a board's modules are flashed together.
void compare_firmware(Verdict& verdict, const QueriedGpu& gpu, const std::vector<QueriedGpu>& all) {
  if (gpu.firmware.empty() || gpu_model(gpu.model).form != GpuForm::kModule) return;
  std::map<std::string, std::size_t> uses;
  for (const auto& peer : all) {
    if (peer.model == gpu.model && !peer.firmware.empty()) ++uses[peer.firmware];
  }
  const std::size_t own_uses = uses[gpu.firmware];
  for (const auto& [firmware, count] : uses) {
    if (firmware == gpu.firmware || count < own_uses) continue;
    verdict.warn(fmt::format("its VBIOS is {}, but another GPU of this model has {}", gpu.firmware,
                             firmware),
                 "at the next maintenance, install the board vendor's firmware bundle");
    return;
  }
}

Verdict judge_settings(const GpuDetails& details) {
  return judge_each_gpu(details, kNoNvidiaGpu, [&](const QueriedGpu& gpu) {
    Verdict verdict;
    compare_with_peers(verdict, gpu, details.gpus());
    compare_firmware(verdict, gpu, details.gpus());
    if (verdict.findings.empty())
      verdict.pass("no GPU's settings fall short of another's of the same model");
    if (gpu.memory.has_ecc) verdict.traits["GPU ECC"] = gpu.memory.has_ecc == true ? "on" : "off";
    if (gpu.power_limit > 0)
      verdict.traits["GPU power limit"] = fmt::format("{} W", gpu.power_limit);
    verdict.traits["MIG"] = gpu.has_mig ? "on" : "off";
    return verdict;
  });
}

struct EndedGpuProcesses {
  static constexpr const char* kSubject = "the processes on the GPUs";
  static EndedGpuProcesses gather(Gatherer& gatherer) {
    EndedGpuProcesses ended;
    for (const auto& gpu : gatherer.get<GpuDetails>().gpus()) {
      for (const auto& process : gpu.compute_processes) {
        const auto status = read_value(gatherer.host(), fmt::format("/proc/{}/stat", process.id));
        if (contains(status, ") Z ")) ended.ids.insert(process.id);
      }
    }
    return ended;
  }
  std::set<std::uint64_t> ids;
};

Verdict judge_processes(const Config& config, const GpuDetails& details,
                        const EndedGpuProcesses& ended) {
  return judge_each_gpu(details, kNoNvidiaGpu, [&](const QueriedGpu& gpu) {
    Verdict verdict;
    for (const auto& process : gpu.compute_processes) {
      const bool has_ended = ended.ids.count(process.id) > 0;
      const Status usually = has_ended ? Status::kWarn : Status::kPass;
      verdict.add(
          config.expects_idle_gpus ? Status::kFail : usually,
          fmt::format("{} by process {} ({})", has_ended ? "still held, after its end," : "in use",
                      process.id, process.name));
    }
    return verdict.findings.empty() ? verdict.pass("no compute process is visible") : verdict;
  });
}

}  // namespace

Checks gpu_use_checks() {
  return {
      make_check("gpu.settings", "NVIDIA GPUs of one model are set up alike",
                 "give GPUs of one model the same settings", judge_settings),
      make_check("gpu.processes", "No leftover process holds an NVIDIA GPU",
                 "find the process's owner and job (ps -fp ID); end it only if that job is over",
                 judge_processes),
  };
}

}  // namespace clusterdetect
