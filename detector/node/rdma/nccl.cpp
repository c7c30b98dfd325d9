// Which ports NCCL_IB_HCA really selects.
#include <fmt/format.h>

#include <algorithm>

#include "node/framework/registry.h"
#include "node/rdma/nccl_settings.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

// The list as its author probably meant it.
std::string mended_list(const NcclFilter& filter, bool make_exact) {
  bool excludes = filter.excludes;
  bool is_exact = filter.is_exact || make_exact;
  Strings items;
  for (const auto& item : filter.items) {
    excludes = excludes || (filter.is_exact && starts_with(item.name, "^"));
    is_exact = is_exact || contains(item.name, "=");
    add_once(items, join(split(item.name, "^=\"' "), "") +
                        (item.port ? fmt::format(":{}", *item.port) : ""));
  }
  return fmt::format("export NCCL_IB_HCA='{}{}{}'", excludes ? "^" : "", is_exact ? "=" : "",
                     join(items, ","));
}

void judge_items(Verdict& verdict, const NcclSetting& setting, const std::vector<RdmaPort>& ports) {
  const NcclFilter filter(setting.value);
  for (const auto& item : filter.items) {
    Strings matched;
    for (const auto& port : ports) {
      if (filter.matches(item, port.device.name, port.number)) add_once(matched, port.device.name);
    }
    if (item.name.find_first_of("^=\"' ") != std::string::npos) {
      verdict.fail(fmt::format("{}: '{}' matches nothing; ^ and = count once, at the start of the "
                               "list, and blanks and quotes are part of a name",
                               setting.description, item.name),
                   mended_list(filter, false));
    } else if (matched.empty() && !filter.excludes) {
      verdict.warn(fmt::format("{}: '{}' matches no port", setting.description, item.name));
    } else if (matched.size() > 1 && has(matched, item.name)) {
      matched.erase(std::find(matched.begin(), matched.end(), item.name));
      const bool all_are_listed = std::all_of(matched.begin(), matched.end(), [&](auto& name) {
        return std::any_of(filter.items.begin(), filter.items.end(),
                           [&](const auto& other) { return other.name == name; });
      });
      if (all_are_listed) continue;
      verdict.warn(fmt::format("{}: without a leading =, '{}' also matches {}", setting.description,
                               item.name, join(matched, ", ")),
                   mended_list(filter, true));
    }
  }
}

// NCCL passes over these in silence, and the job runs on fewer rails or on sockets.
void judge_unusable_ports(Verdict& verdict, const NcclSetting& setting, const RdmaDevices& devices,
                          const std::vector<RdmaPort>& ports, bool has_selection) {
  const NcclFilter filter(setting.value);
  for (const auto& port : ports) {
    if (filter.excludes || (port.is_active() && port.device.opens())) continue;
    // A list that names an adapter does not ask for its uncabled second port.
    const bool has_active_sibling =
        std::any_of(ports.begin(), ports.end(), [&](const RdmaPort& other) {
          return other.device.name == port.device.name && other.is_active() && other.device.opens();
        });
    const bool is_named =
        std::any_of(filter.items.begin(), filter.items.end(), [&](const auto& item) {
          return item.name == port.device.name &&
                 (item.port ? item.port == port.number : !has_active_sibling);
        });
    if (!is_named) continue;
    const bool is_meant = has_selection && devices.is_withheld(port.device);
    verdict.add(is_meant ? Status::kSkip : Status::kWarn,
                fmt::format("NCCL_IB_HCA names {}, which {}", port.name(),
                            port.device.opens() ? "is not active" : "cannot be opened here"),
                port.device.opens() ? "see rdma.ports" : "see rdma.devices");
  }
}

Verdict judge_hca(const RdmaDevices& devices, const RdmaPorts& all_ports,
                  const NcclSettings& settings) {
  if (!all_ports.problems.empty()) return Verdict().error(all_ports.problems[0], "see rdma.ports");
  std::vector<RdmaPort> ports;
  std::copy_if(all_ports.all.begin(), all_ports.all.end(), std::back_inserter(ports),
               [](const RdmaPort& port) { return !port.device.is_efa(); });
  if (ports.empty()) return skipped("no InfiniBand or RoCE device");
  if (settings.ib_disable.number().value_or(0) != 0) {
    return Verdict().warn(settings.ib_disable.description + " makes NCCL use sockets",
                          "unset NCCL_IB_DISABLE, unless that is meant");
  }
  if (lower(settings.net.value) == "socket") {
    return Verdict().warn(settings.net.description + " makes NCCL use sockets",
                          "unset NCCL_NET, unless that is meant");
  }
  const NcclFilter filter(settings.hca.value);
  Strings selected;
  std::map<std::string, Strings> by_layer;
  for (const auto& port : ports) {
    // libibverbs does not list a device whose node is absent.
    if (!port.is_active() || !port.device.opens() || !filter.selects(port.device.name, port.number))
      continue;
    selected.push_back(port.name());
    by_layer[port.link_layer].push_back(port.name());
  }
  const bool is_set = settings.hca.is_set();
  if (selected.empty() && !is_set) return skipped("no active port can be opened");
  Verdict verdict;
  judge_items(verdict, settings.hca, ports);
  judge_unusable_ports(verdict, settings.hca, devices, ports, !selected.empty());
  if (selected.empty()) {
    verdict.fail(settings.hca.description +
                 " selects no active port that can be opened, so NCCL uses sockets");
  } else {
    verdict.pass("NCCL will use " + join(selected, ", "));
  }
  if (by_layer.size() > 1) {
    Strings groups;
    for (const auto& [layer, names] : by_layer) {
      groups.push_back(fmt::format("{} ({})", layer, join(names, ", ")));
    }
    verdict.add(is_set ? Status::kFail : Status::kWarn,
                "the selected ports have mixed link layers: " + join(groups, " and "));
  }
  verdict.traits = {{"NCCL ports", std::to_string(selected.size())}};
  return verdict;
}

}  // namespace

Checks nccl_checks() {
  return {make_check("nccl.hca", "NCCL_IB_HCA selects active ports of one link layer",
                     "list the fabric's devices exactly: export NCCL_IB_HCA='=NAME,NAME'",
                     judge_hca)};
}

}  // namespace clusterdetect
