#include <algorithm>
#include <set>

#include "node/rdma/nccl_settings.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {

// A node has a fabric if it has a dedicated adapter, many cards, a fast link, or a setting that
// asks for RDMA. Otherwise its Ethernet cards merely happen to be able to do RDMA.
RdmaRole RdmaRole::gather(Gatherer& gatherer) {
  constexpr std::size_t kCardsOfAFabric = 4;
  constexpr double kRateOfAFabric = 100;
  const auto& config = gatherer.get<Config>();
  std::set<std::string> cards;
  for (const auto& device : gatherer.get<RdmaDevices>().all) {
    if (!device.is_general_purpose()) return {};
    cards.insert(device.card());
  }
  if (cards.empty() || cards.size() >= kCardsOfAFabric || config.active_ports > 0U ||
      config.port_rate || gatherer.get<NcclSettings>().hca.is_set()) {
    return {};
  }
  const auto& ports = gatherer.get<RdmaPorts>();
  RdmaRole role{ports.problems.empty() ? Kind::kUnused : Kind::kFabric};
  for (const auto& port : ports.all) {
    if (port.is_active())
      role.kind =
          std::max(role.kind, port.rate < kRateOfAFabric ? Kind::kIncidental : Kind::kFabric);
  }
  return role;
}

Verdict RdmaRole::weigh(Verdict verdict) const {
  if (kind == Kind::kUnused)
    return skipped("the only RDMA devices are Ethernet ports without a link");
  return kind == Kind::kIncidental ? verdict.soften() : verdict;
}

}  // namespace clusterdetect
