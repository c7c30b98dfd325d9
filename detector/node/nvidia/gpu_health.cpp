// What NVIDIA GPUs say about their own health.
#include <fmt/format.h>

#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/nvidia/nvidia_facts.h"

namespace clusterdetect {
namespace {

constexpr const char* kReplaceGpuFix =
    "drain the node, and ask the vendor for field diagnostics and a replacement";

void judge_worn_memory(Verdict& verdict, const GpuMemory& memory) {
  constexpr std::uint64_t kPagesForReplacement = 60;  // NVIDIA's limit
  if (memory.has_failed_remap) verdict.fail("a row remap has failed", kReplaceGpuFix);
  if (memory.is_unrepairable) verdict.fail("its memory cannot be repaired", kReplaceGpuFix);
  if (memory.exceeds_sram_threshold) {
    verdict.fail("its SRAM has had too many uncorrectable ECC errors", kReplaceGpuFix);
  }
  if (memory.retired_pages >= kPagesForReplacement) {
    verdict.fail(counted(memory.retired_pages.value_or(0), "retired page"), kReplaceGpuFix);
  }
  if (memory.full_banks > 0 && !memory.has_failed_remap) {
    verdict.warn("no spare row is left for remapping in " + counted(memory.full_banks, "bank"),
                 "plan to replace the GPU; the next error in such a bank cannot be repaired");
  }
}

Verdict judge_gpu_memory(const QueriedGpu& gpu) {
  const GpuMemory& memory = gpu.memory;
  Verdict verdict;
  judge_worn_memory(verdict, memory);
  // A reset does not mend a GPU that is worn out.
  const std::string fix = is_failure(verdict.status()) ? kReplaceGpuFix : "";
  if (const auto errors = memory.recent_errors.value_or(0); errors > 0) {
    verdict.fail(counted(errors, "uncorrectable ECC error") + " since the driver was loaded", fix);
  }
  if (memory.has_pending_remap) verdict.warn("a row remap is pending until a reset", fix);
  if (memory.has_pending_retirement)
    verdict.warn("a page retirement is pending until a reset", fix);
  if (memory.has_pending_repair)
    verdict.warn("a channel or TPC repair is pending until a reset", fix);
  if (!verdict.findings.empty()) return verdict;

  if (memory.recent_errors) {
    verdict.pass("no uncorrectable ECC error, and no repair pending");
  } else if (memory.remapped_rows || memory.retired_pages) {
    verdict.pass("no repair pending; ECC errors are not counted");
  }
  for (const auto& [count, noun] : {std::pair{memory.lifetime_errors, "uncorrectable ECC error"},
                                    {memory.remapped_rows, "remapped row"},
                                    {memory.retired_pages, "retired page"}}) {
    if (count > 0U) verdict.note(counted(count.value_or(0), noun) + " in its lifetime");
  }
  return verdict;
}

Verdict judge_memory(const GpuDetails& details) {
  Verdict verdict = judge_each_gpu(details, "these GPUs report no memory errors", judge_gpu_memory);
  if (contains(details.run.finished.output, "infoROM is corrupted")) {
    verdict.warn("the infoROM, which records a GPU's errors and repairs, is corrupted",
                 "ask the vendor; nvidia-smi names the GPU");
  }
  return verdict;
}

Verdict judge_gpu_recovery(const QueriedGpu& gpu) {
  Verdict verdict;
  switch (gpu.recovery) {
    case RecoveryAction::kUnknown:
      break;
    case RecoveryAction::kNone:
      return verdict.pass("no recovery action is needed");
    case RecoveryAction::kDrainAndReset:
      return verdict.warn("the driver recommends a drain and a reset");
    case RecoveryAction::kReset:
      return verdict.fail("the driver asks for a reset");
    case RecoveryAction::kReboot:
      return verdict.fail("the driver asks for a reboot", "drain the node and reboot it");
    case RecoveryAction::kOther:
      return verdict.fail(fmt::format("the driver asks for '{}'", gpu.recovery_text),
                          "end the jobs that use this GPU, then run this check again");
  }
  return verdict;
}

Verdict judge_recovery(const GpuDetails& details) {
  return judge_each_gpu(details, "this driver reports no recovery actions", judge_gpu_recovery);
}

Verdict judge_gpu_slowdown(const QueriedGpu& gpu) {
  constexpr const char* kCoolingFix = "check the fans, the airflow or the coolant";
  const GpuSlowdown& slowdown = gpu.slowdown;
  Verdict verdict;
  if (slowdown.by_power_brake) {
    verdict.fail("the power brake is on, a hardware slowdown to half the clock or less",
                 "check the power supplies and their cables, and read the BMC's event log");
  }
  if (slowdown.by_hardware_thermal) {
    verdict.fail("it is too hot, and in a hardware slowdown to half the clock or less",
                 kCoolingFix);
  }
  if (!verdict.findings.empty()) return verdict;
  // This one also shows for a moment while the clocks change.
  if (slowdown.by_hardware) return verdict.warn("a hardware slowdown is active");
  // Some idle GPUs report this one while they are cold.
  if (slowdown.by_software_thermal && !gpu.is_idle && !gpu.is_powered_down) {
    return verdict.warn("it is hot, and the driver has started a thermal slowdown", kCoolingFix);
  }
  return slowdown.is_reported ? verdict.pass("no slowdown by heat or power supply") : verdict;
}

Verdict judge_slowdown(const GpuDetails& details) {
  return judge_each_gpu(details, "these GPUs report no slowdown", judge_gpu_slowdown);
}

}  // namespace

Checks gpu_health_checks() {
  return {
      make_check("gpu.memory", "NVIDIA GPUs have no uncorrectable memory error or pending repair",
                 kResetGpuFix, judge_memory),
      make_check("gpu.recovery", "No NVIDIA GPU asks for a reset or a reboot", kResetGpuFix,
                 judge_recovery),
      make_check(
          "gpu.slowdown", "Neither heat nor the power supply slows an NVIDIA GPU down",
          "run this check again; if the slowdown stays, check the cooling and the power supplies",
          judge_slowdown),
  };
}

}  // namespace clusterdetect
