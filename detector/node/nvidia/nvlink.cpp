// Whether each GPU has all its NVLinks, at full speed.
#include <fmt/format.h>

#include <algorithm>

#include "node/framework/catalogue.h"
#include "node/framework/wording.h"
#include "node/nvidia/gpu_models.h"
#include "node/nvidia/nvidia_facts.h"

namespace clusterdetect {
namespace {

std::uint64_t active_links(const GpuLinks& gpu) {
  return static_cast<std::uint64_t>(std::count_if(
      gpu.speeds.begin(), gpu.speeds.end(), [](const auto& link) { return link.second > 0; }));
}

// A GPU whose links are all down may be left out of the list altogether.
LinksByGpu with_silent_gpus(Verdict& verdict, const LinksByGpu& listed, const GpuDetails& details,
                            const Topology& topology) {
  const auto queried = details.query ? details.query->gpus : std::vector<QueriedGpu>{};
  const std::string usual_model = listed.empty() ? "" : listed.begin()->second.model;
  const auto model_of = [&](std::uint64_t index) {
    return index < queried.size() ? printable(queried[index].model) : usual_model;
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

Expectation expectation_for(const GpuLinks& gpu, const LinksByGpu& gpus, const Config& config) {
  std::uint64_t most_links = 0;
  double fastest = 0;
  for (const auto& [index, peer] : gpus) {
    if (peer.model != gpu.model) continue;
    most_links = std::max(most_links, active_links(peer));
    for (const auto& [link, speed] : peer.speeds) fastest = std::max(fastest, speed);
  }
  const GpuModel model = gpu_model(gpu.model);
  const bool is_unbridged = model.needs_bridge && most_links == 0;
  const std::uint64_t usual_links = model.links == 0 || is_unbridged ? most_links : model.links;
  // Drivers differ by a few percent in what they print for one model.
  const double slowest = config.link_speed ? *config.link_speed * 0.995
                                           : std::max(model.link_speed * 0.9, fastest * 0.98);
  return {config.links_per_gpu.value_or(usual_links),
          config.link_speed.value_or(std::max(model.link_speed, fastest)), slowest};
}

void judge_gpu(Verdict& verdict, const Config& config, const LinksByGpu& gpus,
               std::uint64_t index) {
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
  if (active < expected.links) {
    // Bridges are optional, and clouds rent out single GPUs with their links switched off.
    const bool may_be_meant = active == 0 && !config.links_per_gpu &&
                              (gpu_model(gpu.model).needs_bridge || gpus.rbegin()->first == 0);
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

Verdict judge_links(const Config& config, const NvlinkStatus& status, const GpuDetails& details,
                    const GpuTopology& topology) {
  const bool is_demanded = config.links_per_gpu.value_or(0) > 0;
  if (!status.run.was_run()) {
    return Verdict().add(is_demanded ? Status::kError : Status::kSkip, status.run.why_not,
                         "put nvidia-smi on PATH, since the configuration expects NVLink");
  }
  Verdict verdict = judge_nvidia_call(status.run, !status.gpus.empty());
  const bool is_whole = verdict.findings.empty();
  if (!is_whole && status.gpus.empty()) return verdict;
  if (topology.run.finished.how == Finished::How::kTimedOut)
    verdict.error(topology.run.complaint());
  const LinksByGpu gpus =
      is_whole ? with_silent_gpus(verdict, status.gpus, details, topology.peers) : status.gpus;

  verdict.table.columns = {"gpu", "model", "active", "expected", "gb_per_s", "inactive", "slow"};
  std::uint64_t active = 0;
  Strings speeds;
  for (const auto& [index, gpu] : gpus) {
    judge_gpu(verdict, config, gpus, index);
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
  return verdict;
}

}  // namespace

Checks nvlink_checks() {
  return {make_check("nvlink.links", "Each GPU has all its NVLinks, at full speed",
                     "reset the GPU or reboot; if the links stay down, reseat the bridge or the "
                     "module, and look for Xid errors in dmesg",
                     judge_links)};
}

}  // namespace clusterdetect
