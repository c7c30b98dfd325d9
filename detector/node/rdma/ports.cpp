// Whether RDMA ports carry traffic, and at the rate of their peers.
#include <fmt/format.h>

#include <algorithm>

#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

using Ports = std::vector<RdmaPort>;

std::string state_word(const RdmaPort& port) {
  if (port.is_active()) return "active";
  if (port.physical_state == RdmaPort::kPhysicallyDisabled) return "disabled";
  if (port.state == RdmaPort::kDown) return "down";
  return port.state == RdmaPort::kInit ? "init" : "armed";
}

// `if_unplugged` is the status of a port without a link.
Finding why_inactive(const RdmaPort& port, Status if_unplugged) {
  if (port.physical_state == RdmaPort::kPhysicallyDisabled) {
    // mlx5 calls an Ethernet port disabled whenever it has no carrier.
    return {
        if_unplugged, port.name() + " is disabled, and so down",
        port.link_layer == "Ethernet"
            ? "check the cable, and that the port's interface is up (ip link)"
            : "ask the fabric's administrators why the port was disabled; ibportstate enables it"};
  }
  if (port.state == RdmaPort::kDown) {
    return {if_unplugged, port.name() + " is down: no link (cable or peer)",
            "check the cable and the switch port at its other end"};
  }
  // Somebody cabled this one, so it is hardly a spare.
  const Status status = std::max(if_unplugged, Status::kWarn);
  if (!port.is_infiniband()) return {status, port.name() + " has a link but is not active", ""};
  return {status, port.name() + " has a link, but no subnet manager has configured it",
          "have the fabric's subnet manager checked (sminfo); start opensm only if the fabric has "
          "none, since a second one can take it over"};
}

// Storage and compute adapters differ by design, so only the same kind of board is a peer.
bool are_peers(const RdmaPort& a, const RdmaPort& b) {
  return a.link_layer == b.link_layer && a.device.is_like(b.device) &&
         a.device.is_virtual_function == b.device.is_virtual_function;
}

// By card, how many of the peers of `port` are active.
std::map<std::string, std::size_t> active_by_card(const RdmaPort& port, const Ports& ports) {
  std::map<std::string, std::size_t> cards;
  for (const auto& peer : ports) {
    if (are_peers(port, peer)) cards[peer.device.card()] += peer.is_active() ? 1U : 0U;
  }
  return cards;
}

// This many cards of one model are a fabric for jobs. Fewer may serve storage or management.
constexpr std::size_t kFewestRails = 4;

// The number of cards in the largest group, other than that of `port`, that has an active port.
std::size_t largest_other_group(const RdmaPort& port, const Ports& ports) {
  std::size_t cards = 0;
  for (const auto& other : ports) {
    if (!other.is_active() || are_peers(port, other) || other.device.is_general_purpose()) continue;
    cards = std::max(cards, active_by_card(other, ports).size());
  }
  return cards;
}

// For cards of which none is active: are they the node's fabric, or spares beside it?
bool is_main_fabric(const RdmaPort& port, std::size_t cards, const Ports& ports) {
  bool has_infiniband = false;
  for (const auto& other : ports) {
    // A card's unused port may be left in the other link layer.
    if (other.is_active() && other.device.card() == port.device.card()) return false;
    has_infiniband |= other.is_active() && other.is_infiniband();
  }
  const std::size_t rival = largest_other_group(port, ports);
  if (port.is_infiniband() && !has_infiniband) return rival < kFewestRails || cards >= rival;
  return cards >= kFewestRails && cards > rival;
}

// What a port without a link means, by the node's own evidence.
Status weight_of_dead_port(const RdmaPort& port, const Ports& ports) {
  if (port.device.is_virtual_function) return Status::kSkip;
  const auto cards = active_by_card(port, ports);
  const std::size_t own = cards.at(port.device.card());
  const auto better = static_cast<std::size_t>(std::count_if(
      cards.begin(), cards.end(), [&](const auto& card) { return card.second > own; }));
  // Many sites cable only one port of each card.
  if (own > 0) return 2 * better > cards.size() ? Status::kWarn : Status::kSkip;
  if (better == 0) return is_main_fabric(port, cards.size(), ports) ? Status::kFail : Status::kSkip;
  // Beside a larger fabric, or on ordinary Ethernet cards, it is common to cable only some.
  const std::size_t rival = largest_other_group(port, ports);
  const bool is_side_network = (rival >= kFewestRails && rival > cards.size()) ||
                               (port.device.is_general_purpose() && cards.size() < kFewestRails);
  return is_side_network && 2 * better <= cards.size() ? Status::kSkip : Status::kWarn;
}

double fastest_peer(const RdmaPort& port, const Ports& active) {
  double fastest = 0;
  for (const auto& peer : active) {
    if (are_peers(port, peer)) fastest = std::max(fastest, peer.rate);
  }
  return fastest;
}

void judge_rates(Verdict& verdict, const Config& config, const Ports& active) {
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
std::string rates_text(const Ports& active) {
  std::map<std::pair<double, std::string>, int, std::greater<>> counts;
  for (const auto& port : active) ++counts[{port.rate, port.link_layer}];
  Strings parts;
  for (const auto& [kind, count] : counts) {
    parts.push_back(fmt::format("{} x {:g} Gb/s {}", count, kind.first, kind.second));
  }
  return join(parts, ", ");
}

void judge_inactive_ports(Verdict& verdict, const Config& config, const RdmaDevices& devices,
                          const Ports& ports, bool is_short) {
  Strings dead_fabric;
  for (const auto& port : ports) {
    if (port.is_active()) continue;
    Status weight = is_short ? Status::kFail : Status::kSkip;
    if (!is_short && !config.active_ports && !devices.is_withheld(port.device)) {
      weight = weight_of_dead_port(port, ports);
      if (weight == Status::kFail) add_once(dead_fabric, port.link_layer);
    }
    verdict.findings.push_back(why_inactive(port, weight));
  }
  for (const auto& layer : dead_fabric) {
    verdict.findings.insert(verdict.findings.begin(),
                            {Status::kFail, fmt::format("a whole {} fabric is down", layer),
                             "check the switches and the cables; if these adapters are spares, set "
                             "rdma.active_ports in "
                             "the configuration"});
  }
}

Verdict judge_ports(const Config& config, const RdmaDevices& devices, const RdmaPorts& ports,
                    const RdmaRole& role) {
  Verdict verdict;
  for (const auto& problem : ports.problems) {
    verdict.error(problem, "look for driver or firmware errors in dmesg");
  }
  if (!ports.switch_management.empty()) {
    verdict.note("left out, as they only manage NVSwitch: " + join(ports.switch_management, ", "));
  }
  Ports active;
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

  judge_inactive_ports(verdict, config, devices, ports.all, is_short);
  judge_rates(verdict, config, active);
  verdict.table.columns = {"port", "state", "link_layer", "gb_per_s"};
  for (const auto& port : ports.all) {
    verdict.table.rows.push_back(
        {port.name(), state_word(port), port.link_layer, port.is_active() ? port.rate : 0.0});
  }
  verdict.traits = {{"active RDMA ports", rates_text(active)}};
  return role.weigh(verdict);
}

}  // namespace

Checks port_checks() {
  return {make_check("rdma.ports", "RDMA ports are active and at full rate",
                     "check the adapters, their cables and the switch", judge_ports)};
}

}  // namespace clusterdetect
