// The health of AMD GPUs: their error counts and the XGMI links between them.
#include <fmt/format.h>

#include <algorithm>

#include "node/amd/amd_facts.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

void judge_ras_state(Verdict& verdict, const AmdRasState& gpu) {
  const auto about = [&](const std::string& text) {
    return "AMD GPU " + gpu.address + ": " + text;
  };
  for (const auto& [block, counts] : gpu.blocks) {
    if (counts.uncorrectable > 0) {
      verdict.fail(
          about(counted(counts.uncorrectable, "uncorrectable RAS error") + " in " + block));
    } else if (counts.deferred > 0) {
      verdict.warn(about(counted(counts.deferred, "deferred RAS error") + " in " + block));
    }
  }
  if (!gpu.unanswered_blocks.empty()) {
    verdict.error(about("no count for " + join(gpu.unanswered_blocks, ", ")),
                  "the GPU may be in a reset; read dmesg, and run this check again");
  }
  const BadPages& pages = gpu.pages;
  if (pages.unretirable > 0)
    verdict.fail(about(counted(pages.unretirable, "bad page") + " cannot be retired"));
  if (pages.pending > 0)
    verdict.warn(about("retirement is pending for " + counted(pages.pending, "bad page")));
  if (pages.retired > 0)
    verdict.note(about(counted(pages.retired, "retired page") + " in its lifetime"));
}

Verdict judge_ras(const AmdRas& ras) {
  if (ras.all.empty()) return skipped("no AMD GPU counts its errors");
  Verdict verdict;
  for (const auto& gpu : ras.all) judge_ras_state(verdict, gpu);
  if (verdict.status() > Status::kPass) return verdict;
  return verdict.pass("no uncorrectable error on " + counted(ras.all.size(), "AMD GPU"));
}

void judge_gpu_xgmi(Verdict& verdict, const AmdGpu& gpu, const std::vector<AmdGpu>& all) {
  std::size_t in_any_hive = 0;
  std::size_t in_own_hive = 0;
  std::size_t most_peers = 0;
  for (const auto& peer : all) {
    if (peer.device.model != gpu.device.model || peer.hive.empty()) continue;
    ++in_any_hive;
    if (peer.hive == gpu.hive) ++in_own_hive;
    most_peers = std::max(most_peers, peer.xgmi_peers.value_or(0));
  }
  const std::string name = "AMD GPU " + gpu.device.address;
  // From the MI300 on, a board links every pair. Older ones differ by design, or take bridges.
  const bool is_mesh = gpu.device.is_accelerator();
  if (in_any_hive > 1 && in_own_hive <= 1) {
    verdict.add(is_mesh ? Status::kFail : Status::kWarn,
                name + " shares no XGMI hive with the other GPUs of its model");
  } else if (gpu.xgmi_peers && most_peers > 0) {
    const std::size_t expected = is_mesh ? std::max(most_peers + 1, in_own_hive) - 1 : 1;
    if (*gpu.xgmi_peers < expected) {
      verdict.fail(fmt::format("{} has XGMI links to {}; expected {}", name,
                               counted(*gpu.xgmi_peers, "peer"), expected));
    }
  }
}

Verdict judge_xgmi(const AmdGpus& gpus) {
  Verdict verdict;
  std::size_t linked = 0;
  std::size_t peers = 0;
  for (const auto& gpu : gpus.all) {
    judge_gpu_xgmi(verdict, gpu, gpus.all);
    if (!gpu.hive.empty()) ++linked;
    peers += gpu.xgmi_peers.value_or(0);
  }
  if (linked == 0) return skipped("no AMD GPU reports XGMI");
  verdict.traits = {{"XGMI pairs", std::to_string(peers / 2)}};
  return verdict.pass(counted(linked, "AMD GPU") + " in XGMI hives");
}

}  // namespace

Checks amd_checks() {
  return {
      make_check("gpu.ras", "AMD GPUs have no uncorrectable error or pending page retirement",
                 "drain the node and reboot it; if errors come back, send the vendor the output of "
                 "amd-smi metric --ecc-blocks",
                 judge_ras),
      make_check(
          "gpu.xgmi", "AMD GPUs of one model reach each other over XGMI",
          "amd-smi xgmi shows the links; drain the node and power-cycle it, and if they stay "
          "away, have the board serviced",
          judge_xgmi),
  };
}

}  // namespace clusterdetect
