// Ascend NPUs: the driver, the chips and their network ports.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "node/ascend/ascend_facts.h"
#include "node/framework/pci.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

Verdict judge_driver(const AscendDriver& driver, const NpuSmi& smi, const Pci& pci) {
  Verdict verdict;
  const std::string version = driver.version.empty() ? smi.info.version : driver.version;
  verdict.traits = {{"Ascend driver", version}, {"Ascend firmware", driver.firmware}};
  if (smi.has_answered()) {
    return verdict.pass(version.empty() ? "the driver answers" : "driver " + version);
  }
  if (smi.finds_no_device()) {
    verdict.raw_output = tail_of(smi.run.finished.output);
    const auto& output = smi.run.finished.output;
    return verdict.fail(
        "the driver finds no usable device: " + first_words(output.substr(output.find("dcmi"))),
        "on a host, load or reinstall the driver; in a container, pass "
        "/dev/davinci* in and see that no other container holds them");
  }
  if (smi.run.was_run()) return smi.without_answer();
  if (driver.has_version_file) {
    return verdict.pass(fmt::format("driver {} is installed", version)).note(smi.run.why_not);
  }
  if (pci.npus.empty()) return skipped(kNoNpu);
  if (driver.is_in_container && driver.has_libraries) {
    return verdict.pass("the driver's libraries are mounted in this container")
        .note(smi.run.why_not);
  }
  if (driver.is_in_container && !smi.has_device_nodes)
    return skipped("this container was given no NPU");
  return verdict.fail(fmt::format("PCI shows {}, but there is no {}",
                                  counted(pci.npus.size(), "NPU"), driver.version_file()));
}

Verdict judge_health(const NpuSmi& smi) {
  if (!smi.has_answered()) return smi.without_answer();
  Verdict verdict;
  verdict.raw_output = tail_of(smi.run.finished.output);
  verdict.table.columns = {"npu", "chip", "model", "health", "bus_id"};
  std::size_t healthy = 0;
  for (const auto& chip : smi.info.chips) {
    verdict.table.rows.push_back({chip.npu, chip.chip, chip.model, chip.health, chip.bus_id});
    if (lower(chip.health) == "ok") {
      ++healthy;
    } else {
      verdict.add(lower(chip.health) == "warning" ? Status::kWarn : Status::kFail,
                  fmt::format("NPU {} chip {}: health is {}", chip.npu, chip.chip, chip.health));
    }
  }
  return healthy == 0 ? verdict : verdict.pass(counted(healthy, "healthy chip"));
}

void judge_cards(Verdict& verdict, const Config& config, const NpuSmi& smi,
                 const NpuCards& listed) {
  std::set<std::uint64_t> shown;
  for (const auto& chip : smi.info.chips) shown.insert(chip.npu);
  const std::size_t cards = listed.count.value_or(shown.size());
  if (!smi.may_be_subset && shown.size() < cards) {
    verdict.fail(fmt::format("`npu-smi info -l` counts {}, and `npu-smi info` shows {}",
                             counted(cards, "card"), shown.size()));
  } else if (!smi.may_be_subset && cards != config.npu_cards.value_or(cards)) {
    verdict.fail(
        fmt::format("{}; expected {}", counted(cards, "card"), config.npu_cards.value_or(0)));
  } else {
    verdict.note(counted(cards, "card"));
  }
}

Verdict judge_npu_count(const Config& config, const NpuSmi& smi, const NpuCards& cards,
                        const Pci& pci) {
  if (smi.run.was_run() && !smi.has_answered()) return smi.without_answer();
  const std::size_t count = smi.has_answered() ? smi.info.chips.size() : pci.npus.size();
  Verdict verdict;
  if (count > 0) verdict.traits = {{"NPUs", std::to_string(count)}};
  if (count < pci.npus.size()) {
    verdict.add(
        smi.may_be_subset ? Status::kSkip : Status::kFail,
        fmt::format("PCI shows {} NPUs and npu-smi {}{}", pci.npus.size(), count,
                    smi.may_be_subset ? "; a job or a container may be given only some" : ""));
  }
  if (smi.has_answered()) judge_cards(verdict, config, smi, cards);
  const std::size_t installed = smi.may_be_subset ? std::max(count, pci.npus.size()) : count;
  const std::size_t expected = config.npu_count.value_or(installed);
  const bool may_be_hidden = smi.may_be_subset && !pci.is_listed && installed < expected;
  if (installed != expected && !may_be_hidden) {
    return verdict.fail(fmt::format("{}; expected {}", counted(installed, "NPU"), expected));
  }
  if (count > 0) return verdict.pass(counted(count, "NPU"));
  return config.npu_cards > 0U ? verdict.fail("no NPU, and the configuration expects cards")
                               : skipped(kNoNpu);
}

struct NpuPort {
  std::uint64_t device = 0;
  ToolRun link;
  ToolRun health;
  ToolRun address;
};

struct NpuPorts {
  static constexpr const char* kSubject = "hccn_tool";
  static NpuPorts gather(Gatherer& gatherer);
  std::vector<NpuPort> all;
};

NpuPorts NpuPorts::gather(Gatherer& gatherer) {
  Numbers devices;
  for (const auto& chip : gatherer.get<NpuSmi>().info.chips) {
    // The 310 has no port, and the 950 has ports of another kind.
    if (!contains_any(chip.model, {"310", "950"})) devices.push_back(chip.device);
  }
  const Strings directories = gatherer.get<AscendDriver>().tool_directories();
  return {parallel_map(devices, [&](const std::uint64_t& device) {
    const auto runs = parallel_map(Strings{"-link", "-net_health", "-ip"}, [&](const auto& query) {
      return run_tool(gatherer, {"hccn_tool", "-i", std::to_string(device), query, "-g"},
                      directories);
    });
    return NpuPort{device, runs[0], runs[1], runs[2]};
  })};
}

// True if the link is up.
bool judge_port(Verdict& verdict, const NpuPort& port, bool is_network_unused) {
  const std::string link = labelled_value(port.link.finished.output, "link status");
  const std::string health = labelled_value(port.health.finished.output, "net health status");
  const std::string address = labelled_value(port.address.finished.output, "ipaddr");
  if (!port.link.finished.succeeded() || link.empty()) {
    verdict.error(
        port.link.finished.succeeded() ? port.link.not_understood() : port.link.complaint(),
        "run hccn_tool by hand; it may need root");
    return false;
  }
  verdict.table.rows.push_back({port.device, link, health, address});
  if (upper(link) != "UP") {
    verdict.add(is_network_unused ? Status::kWarn : Status::kFail,
                fmt::format("NPU {}: the link is {}", port.device, link));
    return false;
  }
  for (const ToolRun* run : {&port.health, &port.address}) {
    if (!run->has_exited()) verdict.error(run->complaint(), "run hccn_tool by hand");
  }
  // Init only says that no address to probe was set.
  if (!has({"", "success", "init"}, lower(health))) {
    verdict.warn(fmt::format("NPU {}: network health is {}", port.device, health),
                 "check its address, gateway and probe address: hccn_tool -i N -netdetect -g");
  }
  return true;
}

Verdict judge_npu_links(const NpuSmi& smi, const NpuPorts& ports) {
  if (!smi.has_answered()) return smi.without_answer();
  if (ports.all.empty()) return skipped("these NPUs have no RoCE ports");
  const ToolRun& first = ports.all[0].link;
  if (!first.was_run()) return skipped(first.why_not);
  if (contains(lower(first.finished.output), "permission")) {
    return Verdict().unseen("hccn_tool needs root: run `detect doctor --only npu.links` as root");
  }
  // A server that works alone has neither cables nor addresses.
  const bool is_network_unused = std::all_of(ports.all.begin(), ports.all.end(), [](auto& port) {
    return contains(lower(port.address.finished.output), "no ip");
  });
  Verdict verdict;
  verdict.table.columns = {"npu", "link", "health", "address"};
  std::size_t up = 0;
  for (const auto& port : ports.all) up += judge_port(verdict, port, is_network_unused) ? 1U : 0U;
  verdict.traits = {{"NPU links up", std::to_string(up)}};
  return up == 0 ? verdict : verdict.pass(counted(up, "link") + " up");
}

}  // namespace

Checks npu_checks() {
  return {
      make_check("npu.driver", "The Ascend driver is installed and answers",
                 "install the Ascend driver and firmware packages, then reboot", judge_driver),
      make_check("npu.health", "Every NPU chip reports good health",
                 "read the error code: npu-smi info -t health -i NPU -c CHIP", judge_health),
      make_check(
          "npu.count", "The driver sees every NPU",
          "look for driver errors in dmesg; if there are any, drain the node and power-cycle it, "
          "and have a card that stays away serviced",
          judge_npu_count),
      make_check("npu.links", "The NPUs' network links are up",
                 "check the cable, the optical module and the switch port", judge_npu_links),
  };
}

}  // namespace clusterdetect
