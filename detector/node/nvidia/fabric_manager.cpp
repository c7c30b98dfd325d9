// Without the fabric manager, CUDA does not start on an NVSwitch board.
#include "node/framework/registry.h"
#include "node/nvidia/fabric.h"
#include "node/nvidia/nvidia_facts.h"

namespace clusterdetect {
namespace {

struct FabricManager {
  static constexpr const char* kSubject = "the fabric manager's state";
  static FabricManager gather(Gatherer& gatherer);

  enum class State { kNotNeeded, kRunning, kStopped, kHidden };
  State state = State::kNotNeeded;
};

// One question, so that a capture does not list the node's processes.
bool has_fabric_manager_process(Host& host) {
  const auto find_out = [](const Machine& machine) {
    Host uncaptured(machine);
    for (const auto& id : uncaptured.list("/proc", "[0-9]*")) {
      // The kernel cuts a name at 15 bytes.
      if (starts_with(read_value(uncaptured, "/proc/" + id + "/comm"), "nv-fabricmanage")) {
        return Fact{"yes"};
      }
    }
    return Fact{};
  };
  return !host.ask("fabric-manager-process", find_out).empty();
}

FabricManager FabricManager::gather(Gatherer& gatherer) {
  const auto& pci = gatherer.get<Pci>();
  if (pci.nvswitches.empty() || pci.nvidia_gpus.empty()) return {};
  Host& host = gatherer.host();
  if (has_fabric_manager_process(host)) return {State::kRunning};
  const ToolRun service = run_tool(gatherer, {"systemctl", "is-active", "nvidia-fabricmanager"});
  const std::string_view answer = trim(service.finished.output);
  if (answer == "active") return {State::kRunning};
  if (answer == "failed" || answer == "inactive") return {State::kStopped};
  // A container has processes of its own, and hidepid hides those of other users.
  const bool sees_all =
      read_value(host, "/proc/2/comm") == "kthreadd" ||
      (!gatherer.get<RunContext>().is_container() && read_value(host, "/proc/1/comm") == "systemd");
  return {sees_all ? State::kStopped : State::kHidden};
}

Verdict judge_fabric_manager(const FabricManager& manager, const GpuDetails& details,
                             const Pci& pci) {
  using State = FabricManager::State;
  // From Hopper on the GPUs tell, also where the process cannot be seen.
  std::size_t joined = 0;
  std::size_t waiting = 0;
  for (const auto& gpu : details.gpus()) {
    if (!gpu.is_lost && reports_fabric(gpu, pci)) ++(gpu.has_joined_fabric() ? joined : waiting);
  }
  Verdict verdict;
  if (waiting > 0) return verdict.fail("the fabric manager has not configured every GPU");
  if (joined > 0) {
    if (manager.state == State::kStopped) verdict.note("no fabric manager runs on this node now");
    return verdict.pass("the fabric manager has configured the GPUs");
  }
  if (manager.state == State::kStopped) {
    return verdict.fail("this board has NVSwitches, and no fabric manager is running");
  }
  if (manager.state == State::kRunning) return verdict.pass("the fabric manager is running");
  if (manager.state == State::kNotNeeded) return skipped("no NVSwitch");
  return verdict.unseen("the node's processes are hidden here; run this on the host, as root");
}

}  // namespace

Checks fabric_manager_checks() {
  return {make_check("gpu.fabricmanager", "On an NVSwitch board, the fabric manager is running",
                     kFabricManagerFix, judge_fabric_manager)};
}

}  // namespace clusterdetect
