// Whether the GID that NCCL takes on each RoCE port can be routed.
#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "node/framework/registry.h"
#include "node/rdma/nccl_settings.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

// NCCL ignores a range that it cannot read.
bool is_in_range(const Gid& gid, const std::string& range) {
  constexpr std::size_t kIpv4Offset = 12;
  const auto slash = range.find('/');
  if (slash == std::string::npos) return true;
  std::array<unsigned char, 16> address{};
  std::array<unsigned char, 16> base{};
  const std::size_t offset = gid.is_ipv4() ? kIpv4Offset : 0;
  const std::uint64_t bits = leading_number(range.substr(slash + 1)).value_or(0);
  if (bits > 8 * (base.size() - offset) ||
      ::inet_pton(gid.is_ipv4() ? AF_INET : AF_INET6, range.substr(0, slash).c_str(),
                  &base.at(offset)) != 1 ||
      ::inet_pton(AF_INET6, gid.address.c_str(), address.data()) != 1) {
    return true;
  }
  for (std::size_t bit = 0; bit < bits; ++bit) {
    const std::size_t byte = offset + bit / 8;
    if (((address.at(byte) ^ base.at(byte)) & (0x80 >> bit % 8)) != 0) return false;
  }
  return true;
}

bool wants_ipv4(const NcclSettings& settings) {
  return settings.address_family.value != "AF_INET6";
}

bool wants_v2(const NcclSettings& settings) {
  return settings.roce_version.number().value_or(2) != 1;
}

// What NCCL 2.21 and later choose. Null if nothing fits, and NCCL is left with entry 0.
const Gid* automatic_gid(const RdmaPort& port, const NcclSettings& settings) {
  const Gid* chosen = nullptr;
  for (const auto& gid : port.gids) {
    if (gid.is_ipv4() != wants_ipv4(settings) || starts_with(gid.address, "fe80:") ||
        !is_in_range(gid, settings.address_range.value)) {
      continue;
    }
    if (chosen == nullptr || (gid.is_v2 == wants_v2(settings) && chosen->is_v2 != gid.is_v2))
      chosen = &gid;
  }
  return chosen;
}

void judge_automatic_gid(Verdict& verdict, const RdmaPort& port, const NcclSettings& settings,
                         bool matters) {
  const Status status = matters ? Status::kWarn : Status::kSkip;
  const Gid* chosen = automatic_gid(port, settings);
  const Gid* best = port.best_gid();
  if (chosen != nullptr && (chosen->is_routable() || !wants_v2(settings))) {
    verdict.pass(fmt::format("{}: GID index {} is {} ({})", port.name(), chosen->index,
                             chosen->is_v2 ? "routable RoCE v2" : "RoCE v1, as asked",
                             chosen->is_ipv4() ? "IPv4" : "IPv6"));
  } else if (best == nullptr) {
    verdict.add(status,
                port.name() + " has no routable RoCE v2 GID, so it reaches only its own segment");
  } else if (std::none_of(port.gids.begin(), port.gids.end(), [&](const Gid& gid) {
               return gid.is_routable() && gid.is_ipv4() == wants_ipv4(settings);
             })) {
    verdict.add(
        status,
        fmt::format("{} has only {} addresses, and NCCL looks for the other family, so it takes "
                    "a link-local GID",
                    port.name(), best->is_ipv4() ? "IPv4" : "IPv6"),
        fmt::format("export NCCL_IB_ADDR_FAMILY={}", best->is_ipv4() ? "AF_INET" : "AF_INET6"));
  } else if (chosen == nullptr) {
    verdict.add(status,
                fmt::format("{} has no address in {}, so NCCL takes a link-local GID", port.name(),
                            settings.address_range.description),
                "correct NCCL_IB_ADDR_RANGE, or leave this port out with NCCL_IB_HCA");
  } else {
    verdict.add(status,
                fmt::format("{}: NCCL takes GID index {}, which cannot be routed; index {} can",
                            port.name(), chosen->index, best->index),
                "name the fabric's subnet in NCCL_IB_ADDR_RANGE");
  }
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

Verdict judge_gids(const RdmaDevices& devices, const RdmaPorts& ports, const RdmaRole& role,
                   const NcclSettings& settings) {
  Verdict verdict;
  for (const auto& problem : ports.problems) verdict.error(problem, "see rdma.ports");
  const NcclFilter filter(settings.hca.value);
  const std::int64_t index = settings.gid_index.number().value_or(-1);
  const bool has_infiniband = std::any_of(ports.all.begin(), ports.all.end(), [](const auto& port) {
    return port.is_active() && port.is_infiniband();
  });
  bool has_roce = false;
  for (const auto& port : ports.all) {
    if (!port.is_active() || !port.is_roce()) continue;
    has_roce = true;
    const bool is_selected =
        filter.selects(port.device.name, port.number) && !devices.is_withheld(port.device);
    if (index >= 0 && is_selected) {
      judge_chosen_gid(verdict, port, settings.gid_index, static_cast<std::uint64_t>(index));
    } else {
      judge_automatic_gid(verdict, port, settings,
                          is_selected && role.kind == RdmaRole::Kind::kFabric &&
                              (!has_infiniband || settings.hca.is_set()));
    }
  }
  if (has_roce && index == 0 && !starts_with(trim(settings.gid_index.value), "0")) {
    verdict.warn(settings.gid_index.description + " is not an index, and NCCL reads it as 0",
                 "unset NCCL_IB_GID_INDEX");
  }
  return verdict.findings.empty() ? skipped("no active RoCE port") : verdict;
}

}  // namespace

Checks gid_checks() {
  return {make_check("rdma.gid", "RoCE ports have a routable GID, and a chosen index names one",
                     "give the port's network interface an IP address", judge_gids)};
}

}  // namespace clusterdetect
