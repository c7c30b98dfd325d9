// NVLink's error counters, and the state of the NVSwitch fabric.
#include <fmt/format.h>

#include <algorithm>

#include "node/framework/catalogue.h"
#include "node/framework/pci.h"
#include "node/framework/wording.h"
#include "node/nvidia/gpu_models.h"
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

bool is_blank(const std::string& value) {
  return has({"", "n/a", "not supported"}, lower(value));
}

// Empty for a GPU that has joined a healthy fabric.
Finding fabric_fault(const QueriedGpu& gpu) {
  constexpr const char* kReadLog =
      "read /var/log/fabricmanager.log for the switch or link at fault";
  if (lower(gpu.fabric_state) != "completed") {
    return {Status::kFail, fmt::format("the fabric state is '{}'", gpu.fabric_state), ""};
  }
  if (!is_blank(gpu.fabric_status) && !contains(lower(gpu.fabric_status), "success")) {
    return {Status::kFail, fmt::format("the fabric status is '{}'", gpu.fabric_status), kReadLog};
  }
  Variables health = gpu.fabric_health;
  if (lower(health["summary"]) == "unhealthy" || lower(health["route_unhealthy"]) == "true") {
    return {Status::kFail, "the fabric is unhealthy", kReadLog};
  }
  if (lower(health["bandwidth"]) == "degraded" || contains(lower(health["summary"]), "limited")) {
    return {Status::kWarn, "the fabric's bandwidth is degraded", kReadLog};
  }
  return {Status::kPass, "joined the fabric", ""};
}

Verdict judge_fabric(const GpuDetails& details, const Pci& pci) {
  if (!details.run.was_run()) return skipped(details.run.why_not);
  if (details.run.has_declined()) return skipped(details.run.complaint());
  Verdict verdict = judge_nvidia_call(details.run, details.query.has_value());
  if (!verdict.findings.empty()) return verdict;
  verdict.raw_output.clear();  // its tail is a list of clock speeds
  std::map<std::string, std::pair<Finding, Numbers>> by_text;
  std::uint64_t index = 0;
  for (const auto& gpu : details.query.value_or(GpuQuery{}).gpus) {
    // Without a switch the fabric manager cannot start, and is not needed.
    const bool has_no_switch = pci.nvswitches.empty() && gpu_model(gpu.model).needs_bridge;
    if (!is_blank(gpu.fabric_state) && !has_no_switch) {
      const Finding finding = fabric_fault(gpu);
      by_text[finding.text].first = finding;
      by_text[finding.text].second.push_back(index);
    }
    ++index;
  }
  for (const auto& [text, group] : by_text) {
    verdict.add(group.first.status, fmt::format("GPU {}: {}", number_ranges(group.second), text),
                group.first.fix);
  }
  return by_text.empty() ? skipped("these GPUs report no fabric state") : verdict;
}

}  // namespace

Checks nvlink_health_checks() {
  return {
      make_check("nvlink.errors", "NVLink's error counters are zero",
                 "counters add up since the last reset: reset them (nvidia-smi nvlink -re), and if "
                 "they grow again, have the link serviced",
                 judge_errors),
      make_check("nvlink.fabric", "GPUs behind NVSwitch have joined the fabric",
                 "systemctl enable --now nvidia-fabricmanager, in the driver's version; B200 and "
                 "later boards also need the NVLink subnet manager (nvlsm)",
                 judge_fabric),
  };
}

}  // namespace clusterdetect
