// Whether RDMA devices can be opened, and whether their ports carry traffic.
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "node/framework/catalogue.h"
#include "node/framework/pci.h"
#include "node/framework/reading.h"
#include "node/framework/wording.h"
#include "node/rdma/nccl_settings.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

Finding why_closed(const RdmaDevice& device, Status status) {
  if (device.node.empty()) {
    return {status, device.name + ": the kernel offers no uverbs device for it",
            "modprobe ib_uverbs"};
  }
  if (device.open_error == ENOENT) {
    return {status, fmt::format("{}: {} is absent", device.name, device.node), ""};
  }
  const bool is_denied = device.open_error == EACCES || device.open_error == EPERM;
  return {status,
          fmt::format(
              "{}: {} cannot be opened: {}", device.name, device.node,
              is_denied ? "permission denied" : std::generic_category().message(device.open_error)),
          "give this user read and write access to the node (rdma-core's udev rules set mode "
          "0666), and allow it in the job's or the container's device list"};
}

Verdict judge_devices(const RdmaDevices& devices, const Pci& pci) {
  if (devices.all.empty()) {
    if (pci.infiniband_adapters.empty()) return skipped(kNoRdmaDevice);
    return Verdict().warn(fmt::format("PCI shows an InfiniBand adapter at {}, but there is {}",
                                      pci.infiniband_adapters[0].address, kNoRdmaDevice),
                          "load its driver: modprobe mlx5_ib");
  }
  Verdict verdict;
  // A container or a job may be given only some devices on purpose.
  const bool any_opens =
      std::any_of(devices.all.begin(), devices.all.end(), std::mem_fn(&RdmaDevice::opens));
  Strings usable;
  Strings firmware;
  for (const auto& device : devices.all) {
    if (device.opens()) {
      usable.push_back(device.name);
    } else {
      verdict.findings.push_back(why_closed(device, any_opens ? Status::kWarn : Status::kFail));
    }
    add_once(firmware, device.firmware);
  }
  if (any_opens) verdict.pass("can open " + join(usable, ", "));
  std::sort(firmware.begin(), firmware.end());
  verdict.traits = {{"RDMA devices", std::to_string(devices.all.size())},
                    {"RDMA firmware", join(firmware, ", ")}};
  return verdict;
}

std::string state_word(const RdmaPort& port) {
  if (port.is_active()) return "active";
  if (port.physical_state == RdmaPort::kPhysicallyDisabled) return "disabled";
  if (port.state == RdmaPort::kDown) return "down";
  return port.state == RdmaPort::kInit ? "init" : "armed";
}

Finding why_inactive(const RdmaPort& port, bool is_spare) {
  const Status if_unplugged = is_spare ? Status::kSkip : Status::kFail;
  if (port.physical_state == RdmaPort::kPhysicallyDisabled) {
    return {if_unplugged, port.name() + " is disabled",
            port.link_layer == "Ethernet" ? "bring the port's interface up: ip link set NAME up"
                                          : "enable the port: ibportstate ... enable"};
  }
  if (port.state == RdmaPort::kDown) {
    return {if_unplugged, port.name() + " is down: no link (cable or peer)",
            "check the cable and the switch port at its other end"};
  }
  // Somebody cabled this one, so it is hardly a spare.
  const Status status = is_spare ? Status::kWarn : Status::kFail;
  if (port.link_layer == "Ethernet" || port.device.is_efa()) {
    return {status, port.name() + " has a link but is not active", ""};
  }
  return {status, port.name() + " has a link, but no subnet manager has configured it",
          "start a subnet manager on the fabric: opensm, or the switch's own"};
}

// Storage and compute adapters differ by design, so only the same kind of board is a peer.
double fastest_peer(const RdmaPort& port, const std::vector<RdmaPort>& active) {
  double fastest = 0;
  for (const auto& peer : active) {
    if (peer.link_layer == port.link_layer && peer.device.provider == port.device.provider &&
        peer.device.board == port.device.board) {
      fastest = std::max(fastest, peer.rate);
    }
  }
  return fastest;
}

void judge_rates(Verdict& verdict, const Config& config, const std::vector<RdmaPort>& active) {
  constexpr const char* kFix = "reseat or replace the cable, and check the switch port's speed";
  const double wanted = config.port_rate.value_or(0);
  const auto is_fast = [&](const RdmaPort& port) { return port.rate >= wanted; };
  const auto fast = static_cast<std::size_t>(std::count_if(active.begin(), active.end(), is_fast));
  if (config.port_rate && config.active_ports && fast >= *config.active_ports) return;
  for (const auto& port : active) {
    const double peer_rate = fastest_peer(port, active);
    if (port.rate == 0) {
      if (wanted > 0) verdict.error("cannot read the rate of " + port.name());
    } else if (!is_fast(port)) {
      verdict.fail(fmt::format("{} runs at {:g} Gb/s, slower than the expected {:g}", port.name(),
                               port.rate, wanted),
                   kFix);
    } else if (!config.port_rate && port.rate < peer_rate) {
      verdict.warn(fmt::format("{} runs at {:g} Gb/s, slower than its peers at {:g}", port.name(),
                               port.rate, peer_rate),
                   kFix);
    }
  }
}

// "8 x 400 Gb/s InfiniBand, 1 x 100 Gb/s Ethernet"
std::string rates_text(const std::vector<RdmaPort>& active) {
  std::map<std::pair<double, std::string>, int, std::greater<>> counts;
  for (const auto& port : active) ++counts[{port.rate, port.link_layer}];
  Strings parts;
  for (const auto& [kind, count] : counts) {
    parts.push_back(fmt::format("{} x {:g} Gb/s {}", count, kind.first, kind.second));
  }
  return join(parts, ", ");
}

Verdict judge_ports(const Config& config, const RdmaPorts& ports) {
  Verdict verdict;
  for (const auto& problem : ports.problems) {
    verdict.error(problem, "look for driver or firmware errors in dmesg");
  }
  if (!ports.switch_management.empty()) {
    verdict.note("left out, as they only manage NVSwitch: " + join(ports.switch_management, ", "));
  }
  std::vector<RdmaPort> active;
  std::copy_if(ports.all.begin(), ports.all.end(), std::back_inserter(active),
               [](const RdmaPort& port) { return port.is_active(); });
  const auto expected = config.active_ports.value_or(ports.all.empty() ? 0 : 1);
  const bool is_short = ports.problems.empty() && active.size() < expected;
  if (is_short) {
    verdict.fail(config.active_ports ? fmt::format("{} active; expected {}",
                                                   counted(active.size(), "port"), expected)
                                     : "no port is active");
  }
  if (ports.all.empty() && verdict.findings.empty()) return skipped(kNoRdmaDevice);
  if (!active.empty()) verdict.pass("active: " + rates_text(active));

  verdict.table.columns = {"port", "state", "link_layer", "gb_per_s"};
  for (const auto& port : ports.all) {
    if (!port.is_active()) verdict.findings.push_back(why_inactive(port, !is_short));
    if (port.is_active() && port.times_downed > 0) {
      verdict.note(fmt::format("{} has gone down {}; if that count grows, the link flaps",
                               port.name(), counted(port.times_downed, "time")));
    }
    verdict.table.rows.push_back(
        {port.name(), state_word(port), port.link_layer, port.is_active() ? port.rate : 0.0});
  }
  judge_rates(verdict, config, active);
  verdict.traits = {{"active RDMA ports", rates_text(active)}};
  return verdict;
}

void judge_chosen_gid(Verdict& verdict, const RdmaPort& port, const NcclSetting& setting,
                      std::uint64_t index) {
  const auto chosen = std::find_if(port.gids.begin(), port.gids.end(),
                                   [&](const Gid& gid) { return gid.index == index; });
  const bool is_empty = chosen == port.gids.end();
  if (!is_empty && chosen->is_routable()) {
    verdict.pass(fmt::format("{}: GID index {} is routable RoCE v2", port.name(), index));
    return;
  }
  const Gid* best = port.best_gid();
  const char* fault = "empty";
  if (!is_empty) fault = chosen->is_link_local() ? "link-local" : "RoCE v1";
  std::string text = fmt::format("{}: {} names an entry that is {}, so it cannot be routed",
                                 port.name(), setting.description, fault);
  if (best == nullptr) {
    verdict.add(is_empty ? Status::kFail : Status::kWarn, text);
    return;
  }
  verdict.fail(fmt::format("{}; index {} can", text, best->index),
               fmt::format("unset NCCL_IB_GID_INDEX, since NCCL 2.21 and later choose for each "
                           "port, or set NCCL_IB_GID_INDEX={}",
                           best->index));
}

Verdict judge_gids(const RdmaPorts& ports, const NcclSettings& settings) {
  Verdict verdict;
  for (const auto& problem : ports.problems) verdict.error(problem, "see rdma.ports");
  const NcclFilter filter(settings.hca.value);
  const auto index = whole_number(settings.gid_index.value);
  const bool has_infiniband = std::any_of(ports.all.begin(), ports.all.end(), [](const auto& port) {
    return port.is_active() && port.link_layer == "InfiniBand";
  });
  bool has_roce = false;
  for (const auto& port : ports.all) {
    if (!port.is_active() || !port.is_roce()) continue;
    has_roce = true;
    const bool is_selected = filter.selects(port.device.name, port.number);
    if (index && is_selected) {
      judge_chosen_gid(verdict, port, settings.gid_index, *index);
    } else if (const Gid* best = port.best_gid()) {
      verdict.pass(fmt::format("{}: GID index {} is routable RoCE v2 ({})", port.name(),
                               best->index, best->is_ipv4() ? "IPv4" : "IPv6"));
    } else {
      const bool matters = is_selected && (!has_infiniband || settings.hca.is_set());
      verdict.add(matters ? Status::kWarn : Status::kSkip,
                  port.name() + " has no routable RoCE v2 GID, so it reaches only its own segment");
    }
  }
  if (has_roce && settings.gid_index.is_set() && !index && settings.gid_index.value != "-1") {
    verdict.warn(settings.gid_index.description + " is not an index", "unset NCCL_IB_GID_INDEX");
  }
  return verdict.findings.empty() ? skipped("no active RoCE port") : verdict;
}

}  // namespace

Checks rdma_checks() {
  return {
      make_check("rdma.devices", "RDMA device nodes are present and can be opened",
                 "pass the devices in (docker run --device=/dev/infiniband, or Kubernetes' RDMA "
                 "device plugin); on a host, modprobe ib_uverbs",
                 judge_devices),
      make_check("rdma.ports", "RDMA ports are active and at full rate",
                 "check the adapters, their cables and the switch", judge_ports),
      make_check("rdma.gid", "RoCE ports have a routable GID, and a chosen index names one",
                 "give the port's network interface an IP address", judge_gids),
  };
}

}  // namespace clusterdetect
