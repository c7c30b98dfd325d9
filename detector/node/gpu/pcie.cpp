// Whether each GPU has all its PCIe lanes. Idle GPUs lower their speed, so that is not judged.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "node/framework/pci.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/nvidia/gpu_models.h"
#include "node/nvidia/nvidia_facts.h"

namespace clusterdetect {
namespace {

struct GpuLanes {
  std::string address;
  std::string model;
  PcieLink link;
  std::uint64_t max_generation = 0;
  bool is_module = false;
  bool may_be_narrowed = false;  // to save power
  bool is_server_gpu = false;
};

struct GpuPcieLinks {
  static constexpr const char* kSubject = "the GPUs' PCIe links";
  static GpuPcieLinks gather(Gatherer& gatherer);
  std::vector<GpuLanes> all;
};

// An AMD GPU sits behind a switch of its own, and the link that counts is that switch's.
std::string outermost_amd_function(Host& host, const PciDevice& gpu) {
  std::string directory = gpu.directory();
  for (const auto& bridge : bridges_above(host, directory)) {
    if (read_value(host, bridge + "/vendor") != "0x1002") break;
    directory = bridge;
  }
  return directory;
}

GpuLanes lanes_of(Host& host, const QueriedGpu& gpu) {
  GpuLanes lanes{gpu.address,
                 gpu.model,
                 {},
                 gpu.max_link_generation,
                 gpu_model(gpu.model).form == GpuForm::kModule,
                 gpu.is_powered_down,
                 gpu.memory.has_ecc == true};
  if (gpu.virtualization == GpuVirtualization::kNone && is_pci_address(gpu.address)) {
    lanes.link.slot = read_pcie_link(host, join_path(Pci::kDirectory, gpu.address)).slot;
  }
  lanes.link.current.width = gpu.link_width;
  lanes.link.device.width = gpu.max_link_width;
  return lanes;
}

GpuPcieLinks GpuPcieLinks::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  const auto& pci = gatherer.get<Pci>();
  const auto& queried = gatherer.get<GpuDetails>().gpus();
  GpuPcieLinks links;
  for (const auto& gpu : queried) {
    if (gpu.is_lost || gpu.has_c2c || gpu.virtualization == GpuVirtualization::kVgpu) continue;
    links.all.push_back(lanes_of(host, gpu));
  }
  for (const auto& gpu : queried.empty() ? pci.nvidia_gpus : PciDevices{}) {
    // Reading the link would wake a GPU that sleeps.
    if (read_value(host, gpu.directory() + "/power/runtime_status") == "suspended") continue;
    links.all.push_back({gpu.address, gpu.model, read_pcie_link(host, gpu.directory()), 0,
                         !pci.nvswitches.empty(), pci.nvswitches.empty()});
  }
  for (const auto& gpu : pci.amd_gpus) {
    if (!is_amd_instinct(gpu)) continue;
    links.all.push_back({gpu.address, gpu.model,
                         read_pcie_link(host, outermost_amd_function(host, gpu)), 0,
                         gpu.is_accelerator(), false});
  }
  const auto is_unknown = [](const GpuLanes& gpu) { return gpu.link.current.width == 0; };
  links.all.erase(std::remove_if(links.all.begin(), links.all.end(), is_unknown), links.all.end());
  return links;
}

// Servers and clouds often wire a card with half its lanes, so half alone proves nothing.
bool has_lost_lanes(const GpuLanes& gpu, const std::vector<GpuLanes>& all) {
  const PcieLink& link = gpu.link;
  const std::uint64_t width = link.current.width;
  if (link.slot.width > 0 && width >= link.slot.width) return false;
  const bool has_wider_peer = std::any_of(all.begin(), all.end(), [&](const GpuLanes& peer) {
    return peer.model == gpu.model && peer.link.current.width > width &&
           (peer.may_be_narrowed || !gpu.may_be_narrowed);
  });
  if (has_wider_peer) return true;
  if (width * 4 <= link.device.width) return gpu.is_server_gpu || !gpu.may_be_narrowed;
  return width < link.device.width && !gpu.may_be_narrowed &&
         (gpu.is_module || link.slot.width > 0);
}

Verdict judge_gpu_pcie(const GpuPcieLinks& links) {
  if (links.all.empty())
    return skipped("no GPU that depends on PCIe reports the width of its link");
  Verdict verdict;
  Strings widths;
  Strings steady_widths;
  Strings generations;
  for (const auto& gpu : links.all) {
    const PcieLink& link = gpu.link;
    std::uint64_t widest = link.device.width;
    std::uint64_t newest = 0;
    for (const auto& peer : links.all) {
      if (peer.model != gpu.model) continue;
      widest = std::max(widest, peer.link.current.width);
      newest = std::max(newest, peer.max_generation);
    }
    const auto text =
        fmt::format("the PCIe link of {} is x{} of x{}", gpu.address, link.current.width, widest);
    if (has_lost_lanes(gpu, links.all)) {
      verdict.warn(text);
    } else if (link.current.width < widest) {
      verdict.note(text + ", as a narrow slot or an idle GPU may make it");
    }
    if (gpu.is_module && gpu.max_generation > 0 && gpu.max_generation < newest) {
      verdict.warn(fmt::format(
          "the PCIe link of {} reaches generation {}, but another GPU of this model has {}",
          gpu.address, gpu.max_generation, newest));
    }
    widths.push_back(fmt::format("x{}", link.current.width));
    // Whether a card is idle must not tell nodes apart.
    steady_widths.push_back(
        fmt::format("x{}", gpu.is_module ? link.current.width : link.device.width));
    if (gpu.max_generation > 0) generations.push_back(std::to_string(gpu.max_generation));
  }
  verdict.traits = {{"GPU PCIe width", distinct(steady_widths)},
                    {"GPU PCIe generation", distinct(generations)}};
  return verdict.pass(fmt::format("{} at {}", counted(links.all.size(), "GPU"), distinct(widths)));
}

}  // namespace

Checks gpu_pcie_checks() {
  return {make_check("gpu.pcie", "Each GPU has all its PCIe lanes",
                     "compare with the slot's wiring in the server's manual; if it has more lanes, "
                     "have the GPU or its riser reseated",
                     judge_gpu_pcie)};
}

}  // namespace clusterdetect
