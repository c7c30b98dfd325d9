// Whether each GPU has all its NVLinks, at full speed.
#include <fmt/format.h>

#include <algorithm>

#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/nvidia/fabric.h"
#include "node/nvidia/nvidia_facts.h"

namespace clusterdetect {
namespace {

std::uint64_t active_links(const GpuLinks& gpu) {
  return static_cast<std::uint64_t>(std::count_if(
      gpu.speeds.begin(), gpu.speeds.end(), [](const auto& link) { return link.second > 0; }));
}

// A GPU whose links are all down may be left out of the list altogether. This adds the GPUs that
// a gap in the numbers, the query or the topology shows, unless the topology gives them links.
LinksByGpu with_silent_gpus(Verdict& verdict, const LinksByGpu& listed, const GpuDetails& details,
                            const Topology& topology) {
  const auto& queried = details.gpus();
  const std::string usual_model = listed.empty() ? "" : listed.begin()->second.model;
  const auto model_of = [&](std::uint64_t index) {
    return index < queried.size() ? queried[index].model : usual_model;
  };
  LinksByGpu gpus = listed;
  if (!listed.empty()) {
    for (auto index = listed.begin()->first; index < listed.rbegin()->first; ++index) {
      if (gpus.count(index) == 0) gpus[index].model = model_of(index);
    }
  }
  const std::size_t count = std::max(queried.size(), topology.size());
  Numbers disputed;
  for (std::uint64_t index = 0; count > listed.size() && index < count; ++index) {
    if (gpus.count(index) > 0) continue;
    if (topology.count(index) > 0 && !topology.at(index).empty()) {
      disputed.push_back(index);
    } else {
      gpus[index].model = model_of(index);
    }
  }
  if (!disputed.empty()) {
    verdict.warn(fmt::format("GPU {}: no link status, though the topology shows links",
                             number_ranges(disputed)));
  }
  return gpus;
}

struct Expectation {
  std::uint64_t links = 0;
  double speed = 0;
  double slowest = 0;  // that still counts as full speed
};

// The configuration decides first, then the table of models, and last the best GPU of this model.
Expectation expectation_for(const GpuLinks& gpu, const LinksByGpu& gpus, const Config& config) {
  std::uint64_t most_links = 0;
  double fastest = 0;
  for (const auto& [index, peer] : gpus) {
    if (peer.model != gpu.model) continue;
    most_links = std::max(most_links, active_links(peer));
    for (const auto& [link, speed] : peer.speeds) fastest = std::max(fastest, speed);
  }
  const GpuModel model = gpu_model(gpu.model);
  const bool is_unbridged = model.form == GpuForm::kCard && most_links == 0;
  const std::uint64_t usual_links = model.links == 0 || is_unbridged ? most_links : model.links;
  // Drivers differ by a few percent in what they print for one model.
  const double slowest = config.link_speed ? *config.link_speed * 0.995
                                           : std::max(model.link_speed * 0.9, fastest * 0.98);
  return {config.links_per_gpu.value_or(usual_links),
          config.link_speed.value_or(std::max(model.link_speed, fastest)), slowest};
}

// What the links of all GPUs are judged against.
struct GpuBoard {
  const Config& config;
  const Pci& pci;
  const std::vector<QueriedGpu>& queried;
  const LinksByGpu& gpus;

  [[nodiscard]] QueriedGpu details_of(std::uint64_t index) const {
    return index < queried.size() ? queried[index] : QueriedGpu{};
  }
  [[nodiscard]] bool has_one_gpu() const {
    return gpus.rbegin()->first == 0 && pci.nvidia_gpus.size() <= 1;
  }
};

// Empty if nothing explains why links are off.
std::string why_links_are_off(const GpuBoard& board, std::uint64_t index, std::uint64_t active) {
  const QueriedGpu gpu = board.details_of(index);
  if (gpu.has_mig) return "MIG mode turns NVLink off";
  if (gpu.virtualization == GpuVirtualization::kVgpu)
    return "a vGPU has only the links it is given";
  const bool has_switch = !board.pci.nvswitches.empty() || reports_fabric(gpu, board.pci);
  if (!has_switch && active > 0 &&
      std::any_of(board.queried.begin(), board.queried.end(), std::mem_fn(&QueriedGpu::has_mig))) {
    return "the links to GPUs in MIG mode are off";
  }
  const bool is_rented = gpu.virtualization == GpuVirtualization::kPassThrough &&
                         board.has_one_gpu() && !board.config.links_per_gpu;
  return is_rented && active == 0 ? "a virtual machine's only GPU has no peer" : "";
}

// For a GPU without any active link, when neither the table nor a peer says how many it has.
void judge_linkless_gpu(Verdict& verdict, const GpuBoard& board, std::uint64_t index,
                        const std::string& name) {
  const GpuLinks& gpu = board.gpus.at(index);
  const GpuForm form = gpu_model(gpu.model).form;
  if (form == GpuForm::kCard || board.has_one_gpu() || board.config.links_per_gpu) return;
  if (form == GpuForm::kModule || !board.pci.nvswitches.empty() ||
      reports_fabric(board.details_of(index), board.pci)) {
    verdict.fail(name + ": all links are inactive");
  } else if (gpu.says_all_inactive || !gpu.speeds.empty()) {
    verdict.warn(
        name + ": all links are inactive, which is right only for a card without bridges",
        "if this model has no links here, set nvlink.links_per_gpu = 0 in the configuration");
  }
}

void judge_gpu(Verdict& verdict, const GpuBoard& board, std::uint64_t index) {
  const Config& config = board.config;
  const LinksByGpu& gpus = board.gpus;
  const GpuLinks& gpu = gpus.at(index);
  const Expectation expected = expectation_for(gpu, gpus, config);
  const std::uint64_t active = active_links(gpu);
  Numbers inactive;
  Numbers slow;
  double slowest = 0;
  for (const auto& [link, speed] : gpu.speeds) {
    if (speed == 0) inactive.push_back(link);
    if (speed > 0 && speed < expected.slowest) slow.push_back(link);
    if (speed > 0 && (slowest == 0 || speed < slowest)) slowest = speed;
  }
  // The list stops short of the last links if those are down.
  for (auto link = static_cast<std::uint64_t>(gpu.speeds.size());
       active < expected.links && link < std::min(expected.links, kMostIndexes); ++link) {
    if (gpu.speeds.count(link) == 0) inactive.push_back(link);
  }
  std::sort(inactive.begin(), inactive.end());
  verdict.table.rows.push_back({index, gpu.model, active, expected.links, slowest, inactive, slow});

  const std::string name = fmt::format("GPU {} ({})", index, gpu.model);
  if (gpu.is_garbled) {
    verdict.error(name + ": a link's status cannot be understood", "run nvidia-smi nvlink -s");
    return;
  }
  const std::string excuse = why_links_are_off(board, index, active);
  if (!excuse.empty()) {
    if (active < expected.links) verdict.note(fmt::format("{}: {}", name, excuse));
  } else if (active == 0 && expected.links == 0) {
    judge_linkless_gpu(verdict, board, index, name);
  } else if (active < expected.links) {
    // Bridges are optional, and clouds rent out single GPUs with their links switched off.
    const bool may_be_meant = active == 0 && !config.links_per_gpu &&
                              (gpu_model(gpu.model).form == GpuForm::kCard || board.has_one_gpu());
    verdict.add(may_be_meant ? Status::kWarn : Status::kFail,
                fmt::format("{}: {} of {} links active{}{}", name, active, expected.links,
                            inactive.empty() ? "" : "; inactive: ", number_ranges(inactive)));
  }
  if (!slow.empty()) {
    verdict.fail(fmt::format("{}: slow links: {}, down to {:g} GB/s; expected {:g}", name,
                             number_ranges(slow), slowest, expected.speed));
  }
}

// Active links do not imply a full mesh.
void judge_pairs(Verdict& verdict, const Topology& topology) {
  Strings pairs;
  for (const auto& [gpu, peers] : topology) {
    for (const auto& [peer, links] : peers) {
      if (topology.count(peer) > 0 && topology.at(peer).count(gpu) == 0) {
        verdict.warn(fmt::format("GPU {} does not reach GPU {} over NVLink", peer, gpu));
      } else if (gpu < peer) {
        pairs.push_back(fmt::format("{}-{} (NV{})", gpu, peer, links));
      }
    }
  }
  if (pairs.empty()) return;
  const std::size_t all_pairs = topology.size() * (topology.size() - 1) / 2;
  verdict.note(pairs.size() == all_pairs
                   ? "NVLink joins every pair of GPUs"
                   : fmt::format("NVLink joins {} of {} pairs, and the others use PCIe: {}",
                                 pairs.size(), all_pairs, some_of(pairs, 16)));
  verdict.traits["NVLink pairs"] = std::to_string(pairs.size());
}

// GPUs whose links have a capability alike share a row.
Table capability_table(const CapabilitiesByGpu& gpus) {
  std::map<std::pair<std::string, std::map<std::uint64_t, bool>>, Numbers> alike;
  for (const auto& [index, capabilities] : gpus) {
    for (const auto& [name, links] : capabilities) alike[{name, links}].push_back(index);
  }
  Table table{{"gpus", "capability", "true_on_links", "false_on_links"}, {}};
  for (const auto& [capability, indexes] : alike) {
    Numbers with;
    Numbers without;
    for (const auto& [link, has_it] : capability.second) (has_it ? with : without).push_back(link);
    table.rows.push_back({indexes, capability.first, with, without});
  }
  return table;
}

Verdict judge_links(const Config& config, const NvlinkStatus& status, const GpuDetails& details,
                    const GpuTopology& topology, const NvlinkCapabilities& capabilities,
                    const Pci& pci) {
  const bool is_demanded = config.links_per_gpu.value_or(0) > 0 && !status.run.has_no_gpu;
  if (!status.run.was_run()) {
    return Verdict().add(is_demanded ? Status::kError : Status::kSkip, status.run.why_not,
                         "put nvidia-smi on PATH, since the configuration expects NVLink");
  }
  if (status.run.has_declined() && status.gpus.empty() && !is_demanded)
    return skipped(status.run.complaint());
  Verdict verdict = judge_nvidia_call(status.run, !status.gpus.empty());
  const bool is_whole = verdict.findings.empty();
  if (!is_whole && status.gpus.empty()) return verdict;
  if (topology.run.finished.termination == CommandResult::Termination::kTimedOut)
    verdict.error(topology.run.complaint());
  const LinksByGpu gpus =
      is_whole ? with_silent_gpus(verdict, status.gpus, details, topology.peers) : status.gpus;

  verdict.table.columns = {"gpu", "model", "active", "expected", "gb_per_s", "inactive", "slow"};
  std::uint64_t active = 0;
  Strings speeds;
  for (const auto& [index, gpu] : gpus) {
    judge_gpu(verdict, {config, pci, details.gpus(), gpus}, index);
    active += active_links(gpu);
    for (const auto& [link, speed] : gpu.speeds) {
      if (speed > 0 && speeds.size() < 8) add_once(speeds, fmt::format("{:g}", speed));
    }
  }
  if (active > 0) {
    verdict.pass(
        fmt::format("{} on {}", counted(active, "active link"), counted(gpus.size(), "GPU")));
    verdict.traits["NVLink"] =
        fmt::format("{} at {} GB/s", counted(active, "link"), join(speeds, ", "));
  } else if (gpus.empty() && is_demanded) {
    verdict.fail("no GPU reports NVLink, and the configuration expects it");
  } else if (verdict.findings.empty()) {
    verdict.note("no GPU here has NVLink in use");
    verdict.table = {};
  }
  judge_pairs(verdict, topology.peers);
  if (!capabilities.gpus.empty()) {
    verdict.json_tables["capabilities"] = capability_table(capabilities.gpus);
  }
  return verdict;
}

}  // namespace

Checks nvlink_checks() {
  return {make_check(
      "nvlink.links", "Each GPU has all its NVLinks, at full speed",
      "see gpu.xid and gpu.fabricmanager for a cause; drain the node and reboot it, and if "
      "the links stay down, have the bridge or the module serviced",
      judge_links)};
}

}  // namespace clusterdetect
