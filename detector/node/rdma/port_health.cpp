// What slows an active RDMA port down: errors on its cable, and its adapter's PCIe link.
#include <fmt/format.h>

#include <algorithm>

#include "node/framework/pci.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

// Counters run from boot, and a healthy link collects a few while it trains or a switch restarts.
std::uint64_t usual_tolerance(const std::string& counter) {
  return counter == "symbol_error" || counter == "port_rcv_errors" ? 999 : 9;
}

Verdict judge_port_errors(const Config& config, const RdmaPorts& ports,
                          const RdmaCounters& counters) {
  Verdict verdict;
  for (const auto& problem : ports.problems) verdict.error(problem, "see rdma.ports");
  for (const auto& problem : counters.problems) {
    verdict.error(problem, "look for driver or firmware errors in dmesg");
  }
  std::size_t counting = 0;
  std::map<std::string, Strings> tolerated;
  for (const auto& [port, counts] : counters.by_port) {
    if (!counts.empty()) ++counting;
    for (const auto& [name, count] : counts) {
      if (count > config.tolerated_port_errors.value_or(usual_tolerance(name))) {
        verdict.warn(
            fmt::format("{}: {} is {}{}", port, name, count,
                        name == "link_downed" ? ", so the link has gone down and up" : ""));
      } else if (count > 0) {
        tolerated[name].push_back(fmt::format("{} on {}", count, port));
      }
    }
  }
  if (verdict.findings.empty()) {
    if (counting == 0) return skipped("no active RDMA port has error counters");
    verdict.pass("few errors or none on " + counted(counting, "port"));
  }
  for (const auto& [name, counts] : tolerated) verdict.note(name + ": " + some_of(counts, 4));
  return verdict;
}

struct AdapterLink {
  RdmaDevice device;
  PcieLink link;
  double port_rate = 0;  // of its fastest active port
};

struct AdapterLinks {
  static constexpr const char* kSubject = "the RDMA adapters' PCIe links";
  static AdapterLinks gather(Gatherer& gatherer) {
    std::map<std::string, AdapterLink> by_card;
    for (const auto& port : gatherer.get<RdmaPorts>().all) {
      if (!port.is_active()) continue;
      const PcieLink link = read_pcie_link(gatherer.host(), port.device.directory() + "/device");
      if (link.current.width == 0 || link.current.speed == 0) continue;
      auto& card =
          by_card.try_emplace(port.device.card(), AdapterLink{port.device, link}).first->second;
      card.port_rate = std::max(card.port_rate, port.rate);
    }
    AdapterLinks links;
    for (const auto& [card, link] : by_card) links.all.push_back(link);
    return links;
  }
  std::vector<AdapterLink> all;
};

std::string rate_text(const PcieLink::Rate& rate) {
  return fmt::format("x{} at {:g} GT/s", rate.width, rate.speed);
}

// A link that is below the best of the adapter and its peers is a fault if the slot could do
// more, or if it holds the port back. Where the slot is unknown, a faster peer is proof enough.
void judge_adapter_link(Verdict& verdict, const AdapterLink& adapter,
                        const std::vector<AdapterLink>& all) {
  const auto& [current, device, slot] = adapter.link;
  PcieLink::Rate best = device;
  bool has_better_peer = false;
  for (const auto& peer : all) {
    if (!peer.device.is_like(adapter.device)) continue;
    best = {std::max(best.width, peer.link.current.width),
            std::max(best.speed, peer.link.current.speed)};
    has_better_peer |= peer.link.bandwidth() > adapter.link.bandwidth();
  }
  const bool is_narrow = current.width < best.width;
  const bool is_slow = current.speed < best.speed;
  if (!is_narrow && !is_slow) return;
  const bool knows_slot = slot.width > 0 && slot.speed > 0;
  const bool is_below_slot =
      (is_narrow && current.width < slot.width) || (is_slow && current.speed < slot.speed);
  const bool limits_port = adapter.link.bandwidth() < adapter.port_rate;
  // A new card in an older server runs as that server was built.
  const bool is_fault = knows_slot
                            ? is_below_slot || (limits_port && (is_narrow || has_better_peer))
                            : limits_port || has_better_peer;
  verdict.add(is_fault ? Status::kWarn : Status::kSkip,
              fmt::format("{}: the PCIe link is {}, and the adapter can do {}{}{}",
                          adapter.device.name, rate_text(current), rate_text(best),
                          knows_slot && !is_below_slot ? "; the slot allows no more" : "",
                          limits_port ? fmt::format("; that carries {:.0f} of the port's {:g} Gb/s",
                                                    adapter.link.bandwidth(), adapter.port_rate)
                                      : ""));
}

Verdict judge_adapter_links(const AdapterLinks& links) {
  if (links.all.empty()) return skipped("no active RDMA adapter reports its PCIe link");
  Verdict verdict;
  Strings rates;
  for (const auto& adapter : links.all) {
    judge_adapter_link(verdict, adapter, links.all);
    rates.push_back(rate_text(adapter.link.current));
  }
  verdict.traits = {{"RDMA PCIe links", distinct(rates)}};
  return verdict.pass(fmt::format("{}: {}", counted(links.all.size(), "adapter"), distinct(rates)));
}

}  // namespace

Checks port_health_checks() {
  return {
      make_check(
          "rdma.errors", "Active RDMA ports have few link errors",
          "counters add up since boot; if they still grow, or have stopped at their ceiling, have "
          "the cable and its connectors cleaned or replaced",
          judge_port_errors),
      make_check("rdma.pcie", "RDMA adapters have their full PCIe link",
                 "check the slot's lanes and generation in the server's manual and firmware; if it "
                 "can do more, have the adapter reseated",
                 judge_adapter_links),
  };
}

}  // namespace clusterdetect
