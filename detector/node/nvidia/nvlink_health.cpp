// NVLink's error counters, and the state of the NVSwitch fabric.
#include <fmt/format.h>

#include <algorithm>

#include "node/framework/pci.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/nvidia/fabric.h"
#include "node/nvidia/nvidia_facts.h"

namespace clusterdetect {
namespace {

void judge_counters(Verdict& verdict, std::uint64_t index, const GpuLinks& gpu,
                    std::uint64_t tolerated) {
  struct Tally {
    std::uint64_t highest = 0;
    Numbers links;
  };
  std::map<std::string, Tally> tallies;
  for (const auto& [link, counters] : gpu.errors) {
    for (const auto& [name, count] : counters) {
      if (count == 0) continue;
      tallies[name].highest = std::max(tallies[name].highest, count);
      tallies[name].links.push_back(link);
    }
  }
  for (const auto& [name, tally] : tallies) {
    const bool is_tolerated = tally.highest <= tolerated;
    const bool is_one = tally.links.size() == 1;
    verdict.add(is_tolerated ? Status::kSkip : Status::kFail,
                fmt::format("GPU {}: {}{} {} on link{} {}{}", index, is_one ? "" : "up to ",
                            tally.highest, name, is_one ? "" : "s", number_ranges(tally.links),
                            is_tolerated ? " (tolerated)" : ""));
    verdict.table.rows.push_back({index, printable(name), tally.highest, tally.links});
  }
  if (gpu.is_garbled) {
    verdict.error(fmt::format("GPU {}: a counter cannot be understood", index),
                  "run nvidia-smi nvlink -e");
  }
}

Verdict judge_errors(const Config& config, const NvlinkCounters& counters) {
  if (!counters.run.was_run()) return skipped(counters.run.why_not);
  if (counters.run.has_declined() && counters.gpus.empty())
    return skipped(counters.run.complaint());
  Verdict verdict = judge_nvidia_call(counters.run, !counters.gpus.empty());
  verdict.table.columns = {"gpu", "counter", "highest", "links"};
  std::size_t links = 0;
  for (const auto& [index, gpu] : counters.gpus) {
    judge_counters(verdict, index, gpu, config.tolerated_errors.value_or(0));
    links += gpu.errors.size();
  }
  if (is_failure(verdict.status())) return verdict;
  if (links == 0) return verdict.note("no GPU here has NVLink counters");
  return verdict.pass(fmt::format("no errors{} on {}",
                                  verdict.findings.empty() ? "" : " beyond those tolerated",
                                  counted(links, "link")));
}

Verdict judge_gpu_fabric(const QueriedGpu& gpu) {
  constexpr const char* kReadLog =
      "read /var/log/fabricmanager.log for the switch or link at fault";
  Verdict verdict;
  if (!gpu.has_joined_fabric()) {
    return verdict.fail(fmt::format("the fabric state is '{}'", gpu.fabric_state));
  }
  if (!gpu.fabric_status.empty() && !contains(lower(gpu.fabric_status), "success")) {
    return verdict.fail(fmt::format("the fabric status is '{}'", gpu.fabric_status), kReadLog);
  }
  Variables health = gpu.fabric_health;
  if (lower(health["summary"]) == "unhealthy" || lower(health["route_unhealthy"]) == "true") {
    return verdict.fail("the fabric is unhealthy", kReadLog);
  }
  if (lower(health["bandwidth"]) == "degraded" || contains(lower(health["summary"]), "limited")) {
    return verdict.warn("the fabric's bandwidth is degraded", kReadLog);
  }
  return verdict.pass("joined the fabric");
}

Verdict judge_fabric(const GpuDetails& details, const Pci& pci) {
  return judge_each_gpu(details, "these GPUs report no fabric state", [&](const QueriedGpu& gpu) {
    return reports_fabric(gpu, pci) ? judge_gpu_fabric(gpu) : Verdict();
  });
}

}  // namespace

Checks nvlink_health_checks() {
  return {
      make_check(
          "nvlink.errors", "NVLink's error counters are zero",
          "counters add up since the last reset: note them, reset them (nvidia-smi nvlink -re, "
          "up to Hopper), and if they grow again, have the link serviced",
          judge_errors),
      make_check("nvlink.fabric", "GPUs behind NVSwitch have joined the fabric", kFabricManagerFix,
                 judge_fabric),
  };
}

}  // namespace clusterdetect
