// Whether Gloo and NCCL will offer other nodes an address that they can reach.
#include <fmt/format.h>

#include <algorithm>

#include "node/framework/registry.h"
#include "node/rdma/nccl_settings.h"
#include "node/rdma/network_facts.h"

namespace clusterdetect {
namespace {

// Loopback, and the bridges and pipes to this node's own containers and guests.
bool is_local_only(const std::string& name) {
  constexpr std::size_t kDockerBridgeLength = 15;  // br- and twelve digits
  const Strings starts = {"docker", "veth",   "virbr", "cni",  "flannel",
                          "cali",   "podman", "lxc",   "lxdbr"};
  return name == "lo" || (starts_with(name, "br-") && name.size() == kDockerBridgeLength) ||
         std::any_of(starts.begin(), starts.end(),
                     [&](auto& start) { return starts_with(name, start); });
}

// The interface that other nodes most likely reach. Empty if there is only loopback.
std::string likely_interface(const Network& network) {
  for (const auto& address : network.running) {
    if (!is_local_only(address.interface) && !address.is_link_local()) return address.interface;
  }
  return {};
}

std::string export_line(const Network& network, std::string_view variable) {
  const std::string name = likely_interface(network);
  return name.empty() ? "" : fmt::format("export {}={}", variable, name);
}

void judge_gloo_interface(Verdict& verdict, const Network& network, const std::string& name) {
  const std::string fix = export_line(network, "GLOO_SOCKET_IFNAME");
  const std::string start = "GLOO_SOCKET_IFNAME names " + name;
  const auto found = std::find_if(network.interfaces.begin(), network.interfaces.end(),
                                  [&](const Interface& one) { return one.name == name; });
  if (name[0] == '^' || name[0] == '=') {
    verdict.fail(start + ", but ^ and = are NCCL's syntax; Gloo takes only exact names", fix);
  } else if (network.interfaces.empty()) {
    verdict.note(start + "; the interfaces cannot be listed");
  } else if (found == network.interfaces.end()) {
    verdict.fail(start + ", and there is no such interface", fix);
  } else if (!found->is_usable) {
    verdict.fail(start + ", which is down or has no address", fix);
  } else if (name == "lo") {
    verdict.warn(start + ", which other nodes cannot reach", fix);
  } else {
    verdict.pass("Gloo will use " + name);
    if (found->is_infiniband && upper(network.gloo_transport) != "IBVERBS") {
      verdict.note(name + " carries TCP over InfiniBand; RDMA takes GLOO_DEVICE_TRANSPORT=IBVERBS");
    }
  }
}

void judge_own_name(Verdict& verdict, const Network& network) {
  const std::string fix = export_line(network, "GLOO_SOCKET_IFNAME");
  if (fix.empty()) {
    verdict.note("no interface leads to other nodes");
    return;
  }
  if (network.own_addresses.empty()) {
    verdict.pass(likely_interface(network) + " is up");
    verdict.note("the host name is not in /etc/hosts, and DNS was not asked");
    return;
  }
  // Gloo takes the first address that it can bind.
  for (const auto& address : network.own_addresses) {
    if (starts_with(address, "127.") || address == "::1") {
      verdict.warn(fmt::format("{} resolves to {}, so Gloo would offer other nodes a loopback "
                               "address instead of {}'s",
                               network.own_name, address, likely_interface(network)),
                   fix);
      return;
    }
    const auto holds = [&](const Interface& one) { return has(one.addresses, address); };
    if (!network.knows_addresses ||
        std::any_of(network.interfaces.begin(), network.interfaces.end(), holds)) {
      verdict.pass(fmt::format("{} resolves to {}", network.own_name, address));
      return;
    }
  }
  verdict.warn(fmt::format("{} resolves to {}, which no interface here has", network.own_name,
                           join(network.own_addresses, ", ")),
               fix);
}

// The addresses that a list selects, in the order in which NCCL meets them.
std::vector<InterfaceAddress> nccl_matches(const Network& network, const NcclSettings& settings,
                                           std::string_view list) {
  const NcclFilter filter(list);
  std::vector<InterfaceAddress> matches;
  for (const auto& address : network.running) {
    const char* other_family = address.is_ipv6() ? "AF_INET" : "AF_INET6";
    if (address.text == "::1" ||
        (!address.text.empty() && settings.socket_family.value == other_family))
      continue;
    if (filter.selects(address.interface)) matches.push_back(address);
  }
  return matches;
}

// NCCL takes a name as the beginning of names, unless a = leads the list.
std::string nccl_export_line(const Network& network, const NcclSettings& settings) {
  const std::string name = likely_interface(network);
  if (name.empty()) return {};
  const auto matches = nccl_matches(network, settings, name);
  if (matches.empty())
    return "unset NCCL_SOCKET_FAMILY, or give " + name + " an address of that family";
  const bool is_ambiguous = std::any_of(matches.begin(), matches.end(),
                                        [&](auto& match) { return match.interface != name; });
  return fmt::format("export NCCL_SOCKET_IFNAME={}{}", is_ambiguous ? "=" : "", name);
}

// NCCL's bootstrap takes the first match, and does not try another.
void judge_nccl_interface(Verdict& verdict, const Network& network, const NcclSettings& settings) {
  const NcclSetting& setting = settings.socket_interface;
  const bool is_set = setting.value.size() > 1;
  if (settings.root_address.is_set()) {
    verdict.note(settings.root_address.description + " makes NCCL start on that address's subnet");
    return;
  }
  std::vector<InterfaceAddress> matches;
  for (const auto& list : is_set ? Strings{setting.value}
                                 : Strings{"ib", "^docker,lo,virbr", "docker", "lo", "virbr"}) {
    if (matches.empty()) matches = nccl_matches(network, settings, list);
  }
  const std::string fix = nccl_export_line(network, settings);
  if (!is_set && fix.empty()) return;
  if (matches.empty()) {
    verdict.fail((is_set ? setting : settings.socket_family).description +
                     " selects no interface that is up",
                 fix);
    return;
  }
  const InterfaceAddress& first = matches[0];
  const std::string text =
      fmt::format("{}NCCL will use {}{}", is_set ? "with " + setting.description + ", " : "",
                  first.interface, first.text.empty() ? "" : " (" + first.text + ")");
  if (is_local_only(first.interface)) {
    const bool is_accident = is_set && std::any_of(matches.begin(), matches.end(), [](auto& match) {
                               return !is_local_only(match.interface) && !match.is_link_local();
                             });
    verdict.add(is_accident ? Status::kFail : Status::kWarn,
                fmt::format("{}, the first match; other nodes cannot reach {}", text,
                            first.interface == "lo" ? "loopback" : "it"),
                fix);
  } else if (first.is_link_local()) {
    verdict.warn(text + ", a link-local address", fix);
  } else {
    verdict.pass(text);
  }
}

Verdict judge_interfaces(const Network& network, const NcclSettings& settings) {
  Verdict verdict;
  const Strings gloo_names = split(network.gloo_interfaces, ",");
  for (const auto& name : gloo_names) judge_gloo_interface(verdict, network, name);
  if (gloo_names.empty()) judge_own_name(verdict, network);
  if (!network.interfaces.empty()) judge_nccl_interface(verdict, network, settings);
  return verdict;
}

}  // namespace

Checks network_checks() {
  return {make_check("net.interface", "Gloo and NCCL will use an interface that other nodes reach",
                     "set GLOO_SOCKET_IFNAME and NCCL_SOCKET_IFNAME to an interface that is up",
                     judge_interfaces)};
}

}  // namespace clusterdetect
