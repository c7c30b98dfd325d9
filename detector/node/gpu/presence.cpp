// Whether all GPUs are there, and have a driver that works.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "node/amd/amd_facts.h"
#include "node/framework/pci.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/nvidia/gpu_models.h"
#include "node/nvidia/nvidia_facts.h"

namespace clusterdetect {
namespace {

Strings held_by_others(const PciDevices& gpus, std::string_view driver) {
  Strings addresses;
  for (const auto& gpu : gpus) {
    if (gpu.driver != driver) addresses.push_back(gpu.address);
  }
  return addresses;
}

// The version of the management library that loads, by its file's name.
struct NvmlVersion {
  static constexpr const char* kSubject = "the NVIDIA driver's library";
  static NvmlVersion gather(Gatherer& gatherer) {
    if (gatherer.get<NvidiaModule>().version.empty()) return {};
    constexpr std::string_view kStem = "libnvidia-ml.so.";
    Host& host = gatherer.host();
    const std::string path = native_loader(host).find("libnvidia-ml.so.1").path;
    const std::string name = path.empty() ? "" : name_of(host.real_path(path));
    const std::string version = starts_with(name, kStem) ? name.substr(kStem.size()) : "";
    return {contains(version, ".") ? version : ""};
  }
  std::string text;
};

void judge_binding(Verdict& verdict, const PciDevices& gpus, const std::string& driver,
                   const std::string& fix) {
  std::map<std::string, Strings> by_holder;
  for (const auto& gpu : gpus) by_holder[gpu.driver].push_back(gpu.address);
  for (const auto& [holder, addresses] : by_holder) {
    if (holder == driver) {
      verdict.pass(fmt::format("the {} driver holds {}", driver, counted(addresses.size(), "GPU")));
      continue;
    }
    // A laptop may well leave its only GPU without the vendor's driver.
    verdict.add(gpus.size() > 1 ? Status::kFail : Status::kWarn,
                fmt::format("{} holds {}, so jobs cannot use {}",
                            holder.empty() ? "no driver" : "the " + holder + " driver",
                            some_of(addresses, 8), addresses.size() > 1 ? "them" : "it"),
                fix);
  }
}

Verdict judge_gpu_driver(const Pci& pci, const GpuDetails& details, const NvidiaModule& module,
                         const NvmlVersion& library) {
  Verdict verdict;
  judge_binding(verdict, pci.nvidia_gpus, "nvidia",
                "install NVIDIA's driver for this kernel, blacklist nouveau and reboot; if it is "
                "installed, dmesg says why it does not load");
  judge_binding(
      verdict, pci.amd_gpus, "amdgpu",
      "load the driver (modprobe amdgpu); if it is loaded, dmesg says why it gave the GPU up");
  for (const auto& card : pci.nvidia_screen_cards) {
    verdict.note(fmt::format("the display card at {} does not have NVIDIA's driver", card.address));
  }
  if (details.query) {
    verdict.pass(std::string(trim("nvidia-smi reaches the driver " + details.query->driver)));
  } else if (details.run.was_run() && !details.run.has_declined()) {
    for (const auto& finding : judge_nvidia_call(details.run, false).findings) {
      const bool has_refused = details.run.has_exited() && !details.run.finished.succeeded();
      verdict.add(has_refused ? Status::kFail : finding.status, finding.text, finding.fix);
    }
  } else if (!library.text.empty() && library.text != module.version) {
    verdict.fail(fmt::format("the kernel module is {}, and libnvidia-ml is {}", module.version,
                             library.text),
                 kDriverMismatchFix);
  }
  return verdict.findings.empty() ? skipped("no GPU") : verdict;
}

// How many GPUs Slurm gave to this process, where it is certain that all are visible.
struct SlurmGpus {
  static constexpr const char* kSubject = "the job's GPUs";
  static SlurmGpus gather(Gatherer& gatherer) {
    Host& host = gatherer.host();
    const auto& context = gatherer.get<RunContext>();
    if (context.scheduler != Scheduler::kSlurm || context.has_runtime_variable) return {};
    for (const char* binding : {"SLURM_GPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_GPU_BIND",
                                "SLURM_TRES_BIND", "SLURM_NTASKS_PER_GPU"}) {
      if (host.env(binding)) return {};
    }
    const std::size_t given = whole_number(env_value(host, "SLURM_GPUS_ON_NODE")).value_or(0);
    const DeviceShare& share = gatherer.get<GpuPresence>().share;
    return {std::min(given, share.usable)};
  }
  std::size_t count = 0;
};

void add_gpu_traits(Verdict& verdict, const GpuDetails& details, const NvlinkStatus& links) {
  Strings models;
  Strings firmware;
  for (const auto& [index, gpu] : links.gpus) models.push_back(gpu.model);
  for (const auto& gpu : details.gpus()) {
    models.push_back(gpu.model);
    firmware.push_back(gpu.firmware);
  }
  if (details.query) verdict.traits["NVIDIA driver"] = details.query->driver;
  verdict.traits["GPU model"] = distinct(models);
  verdict.traits["GPU firmware"] = distinct(firmware);
}

// Empty if none is. nvidia-smi may say so and still exit with 0.
std::string lost_gpu(const GpuDetails& details, const NvlinkStatus& links) {
  constexpr int kExitGpuLost = 15;
  for (const auto& gpu : details.gpus()) {
    if (gpu.is_lost) return gpu.address + " does not answer";
  }
  for (const ToolRun* run : {&details.run, &links.run}) {
    if (!run->has_exited()) continue;
    for (const char* words : {"Unable to determine the device handle", "GPU is lost"}) {
      const auto at = run->finished.output.find(words);
      if (at != std::string::npos)
        return first_words(std::string_view(run->finished.output).substr(at));
    }
    if (run->finished.code == kExitGpuLost) return run->complaint();
  }
  return {};
}

void compare_with_bus(Verdict& verdict, std::size_t seen, const Pci& pci, bool may_be_subset) {
  if (pci.nvidia_gpus.size() <= seen) return;
  const Strings unbound = held_by_others(pci.nvidia_gpus, "nvidia");
  const auto text =
      fmt::format("PCI shows {} and nvidia-smi {}", counted(pci.nvidia_gpus.size(), "GPU"), seen);
  if (!unbound.empty()) {
    verdict.fail(fmt::format("{}; the driver does not hold {}", text, join(unbound, ", ")),
                 "see gpu.driver");
  } else if (may_be_subset) {
    verdict.note(text + "; a job or a container may be given only some");
  } else {
    verdict.fail(text);
  }
}

// A GPU that has left the bus leaves no trace but the gap on its board.
void judge_board(Verdict& verdict, std::size_t modules, const Pci& pci) {
  if (pci.has_guest_devices) return;
  const bool has_switch = !pci.nvswitches.empty();
  if (modules % 8 == 7 || (has_switch && modules % 8 > 4)) {
    verdict.add(
        has_switch ? Status::kFail : Status::kWarn,
        fmt::format("PCI shows {} GPUs of a kind that comes on boards of 8", modules),
        "read the BMC's event log for the missing GPU; if the count is right, set gpu.count "
        "in the configuration");
  }
}

// How many GPUs sit on a board. A card for the screen beside them is not one of those.
std::size_t nvidia_modules(const GpuDetails& details, const Pci& pci) {
  std::map<GpuForm, std::size_t> by_form;
  for (const auto& gpu : details.gpus()) ++by_form[gpu_model(gpu.model).form];
  if (pci.nvswitches.empty() && by_form[GpuForm::kModule] == 0) return 0;
  return pci.nvidia_gpus.size() - std::min(by_form[GpuForm::kCard], pci.nvidia_gpus.size());
}

// `installed` is empty if only a share of the node's GPUs is known.
Verdict& conclude_count(Verdict& verdict, const Config& config, std::size_t seen,
                        std::optional<std::size_t> installed, std::string_view noun) {
  if (seen > 0) verdict.traits["GPUs"] = std::to_string(seen);
  const std::size_t count = installed.value_or(seen);
  if (config.gpu_count && (installed ? count != *config.gpu_count : count > *config.gpu_count)) {
    return verdict.fail(fmt::format("{}; expected {}", counted(count, noun), *config.gpu_count));
  }
  return seen == 0 ? verdict : verdict.pass(counted(seen, noun));
}

Verdict judge_amd_count(const Config& config, const AmdGpus& gpus, const Pci& pci) {
  Verdict verdict;
  Strings models;
  Strings firmware;
  for (const auto& gpu : gpus.all) {
    models.push_back(gpu.name);
    firmware.push_back(gpu.firmware);
  }
  verdict.traits = {{"GPU model", distinct(models)},
                    {"GPU firmware", distinct(firmware)},
                    {"AMD driver", gpus.driver_version}};
  const Strings unbound = held_by_others(pci.amd_gpus, "amdgpu");
  if (!unbound.empty())
    verdict.fail("the driver does not hold " + join(unbound, ", "), "see gpu.driver");
  const auto modules = std::count_if(pci.amd_gpus.begin(), pci.amd_gpus.end(),
                                     std::mem_fn(&PciDevice::is_accelerator));
  if (!config.gpu_count) judge_board(verdict, static_cast<std::size_t>(modules), pci);
  return conclude_count(verdict, config, gpus.all.size(), gpus.all.size(), "AMD GPU");
}

// Compares the GPUs that the driver shows with each other source: the PCI bus, what Slurm gave to
// the job, the size of a board, and the configuration. A lost GPU ends the check at once.
Verdict judge_count(const Config& config, const GpuPresence& presence, const Pci& pci,
                    const GpuDetails& details, const NvlinkStatus& links, const SlurmGpus& given,
                    const AmdGpus& amd) {
  const bool has_instinct = std::any_of(pci.amd_gpus.begin(), pci.amd_gpus.end(), is_amd_instinct);
  const bool is_amd_node = amd.all.size() > presence.count && (presence.count == 0 || has_instinct);
  // A count of 0 says that the node has no NVIDIA GPU, whatever drives its screen.
  if (is_amd_node && config.gpu_count != 0U) return judge_amd_count(config, amd, pci);
  Verdict verdict;
  std::size_t seen = presence.count;
  if (details.run.was_run() || details.run.has_no_gpu) {
    if (const std::string lost = lost_gpu(details, links); !lost.empty()) {
      return verdict.fail("a GPU is lost: " + lost);
    }
    seen = std::max(details.gpus().size(), links.gpus.size());
    // The list of links leaves GPUs out, so it cannot stand in for a query that was cut short.
    if (details.run.was_run() && (seen == 0 || !details.run.has_exited())) {
      verdict = judge_nvidia_call(details.run, details.query.has_value());
      if (!verdict.findings.empty()) return verdict;
    }
    compare_with_bus(verdict, seen, pci, presence.share.may_be_subset);
    // Slurm counts MIG instances as GPUs.
    const auto& gpus = details.gpus();
    if (seen < given.count &&
        std::none_of(gpus.begin(), gpus.end(), std::mem_fn(&QueriedGpu::has_mig))) {
      verdict.fail(fmt::format("Slurm gave this job {}, and nvidia-smi shows {}",
                               counted(given.count, "GPU"), seen));
    }
    add_gpu_traits(verdict, details, links);
  }
  if (!details.run.was_run()) verdict.note(presence.count == 0 ? "no GPU" : details.run.why_not);
  if (!config.gpu_count) judge_board(verdict, nvidia_modules(details, pci), pci);

  std::optional<std::size_t> installed = seen;
  if (presence.share.may_be_subset) {
    installed =
        pci.is_listed ? std::optional(std::max(seen, pci.nvidia_gpus.size())) : std::nullopt;
  }
  conclude_count(verdict, config, seen, installed, "GPU");
  return verdict.findings.empty() ? skipped("no GPU") : verdict;
}

}  // namespace

Checks gpu_checks() {
  return {
      make_check("gpu.driver", "Each GPU is held by its vendor's driver, and that driver answers",
                 "install the GPU vendor's driver", judge_gpu_driver),
      make_check(
          "gpu.count", "The driver sees every GPU",
          "look for Xid or RmInitAdapter errors in dmesg; if there are any, drain the node and "
          "power-cycle it, and have a GPU that stays away serviced",
          judge_count),
  };
}

}  // namespace clusterdetect
