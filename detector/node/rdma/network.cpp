// Whether Gloo and NCCL will offer other nodes an address that they can reach.
#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <array>

#include "node/framework/catalogue.h"
#include "node/framework/reading.h"
#include "node/rdma/nccl_settings.h"

namespace clusterdetect {
namespace {

struct Interface {
  std::string name;
  bool is_usable = false;  // up, and with an address where we can tell
  bool is_infiniband = false;
  Strings addresses;
};

struct Network {
  static constexpr const char* kSubject = "the network interfaces";
  static Network gather(Gatherer& gatherer);

  std::vector<Interface> interfaces;
  bool knows_addresses = false;
  std::string own_name;
  Strings own_addresses;  // by /etc/hosts alone, since DNS is another host
  std::string gloo_interfaces;
  std::string gloo_transport;
};

std::string address_text(const sockaddr* address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  // NOLINTBEGIN(cppcoreguidelines-pro-type-reinterpret-cast)
  if (address != nullptr && address->sa_family == AF_INET) {
    ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(address)->sin_addr, text.data(),
                text.size());
  } else if (address != nullptr && address->sa_family == AF_INET6) {
    ::inet_ntop(AF_INET6, &reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr, text.data(),
                text.size());
  }
  // NOLINTEND(cppcoreguidelines-pro-type-reinterpret-cast)
  return text.data();
}

// Lines of "NAME up|down [ADDRESS]". None for a tree.
Fact list_addresses(const Machine& machine) {
  Fact lines;
  ifaddrs* first = nullptr;
  if (machine.is_rooted() || ::getifaddrs(&first) != 0) return lines;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    lines.push_back(fmt::format("{} {} {}", entry->ifa_name,
                                (entry->ifa_flags & IFF_RUNNING) != 0 ? "up" : "down",
                                address_text(entry->ifa_addr)));
  }
  ::freeifaddrs(first);
  return lines;
}

std::vector<Interface> read_interfaces(Host& host, const Fact& address_lines) {
  std::map<std::string, Interface> by_name;
  for (const auto& line : address_lines) {
    const Strings words = split(line, " ");
    if (words.empty()) continue;
    Interface& interface = by_name[words[0]];
    if (words.size() < 3) continue;
    interface.addresses.push_back(words[2]);
    interface.is_usable |= words[1] == "up" && !starts_with(words[2], "fe80:");
  }
  for (const auto& name : address_lines.empty() ? host.list("/sys/class/net") : Strings{}) {
    if (!host.is_directory("/sys/class/net/" + name)) continue;
    by_name[name].is_usable =
        !contains(read_value(host, "/sys/class/net/" + name + "/operstate"), "down");
  }
  std::vector<Interface> interfaces;
  for (auto& [name, interface] : by_name) {
    interface.name = name;
    interface.is_infiniband = read_value(host, "/sys/class/net/" + name + "/type") == "32";
    interfaces.push_back(interface);
  }
  return interfaces;
}

Network Network::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  const Fact& address_lines = host.ask("interfaces", list_addresses);
  Network network{read_interfaces(host, address_lines),
                  !address_lines.empty(),
                  host_name(host),
                  {},
                  env_value(host, "GLOO_SOCKET_IFNAME"),
                  env_value(host, "GLOO_DEVICE_TRANSPORT")};
  for (const auto& line : split(lower(read_value(host, "/etc/hosts")), "\n")) {
    const Strings words = split(line.substr(0, line.find('#')), " \t");
    if (has(words, lower(network.own_name))) network.own_addresses.push_back(words[0]);
  }
  return network;
}

// The interface that other nodes most likely reach. Empty if there is only loopback.
std::string likely_interface(const Network& network) {
  const Strings local_only = {"lo", "docker", "veth", "virbr", "br-", "cni", "flannel", "cali"};
  for (const auto& interface : network.interfaces) {
    const auto is_kind = [&](const std::string& start) {
      return starts_with(interface.name, start);
    };
    if (interface.is_usable && std::none_of(local_only.begin(), local_only.end(), is_kind)) {
      return interface.name;
    }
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

void judge_nccl_interfaces(Verdict& verdict, const Network& network, const NcclSetting& setting) {
  const NcclFilter filter(setting.value);
  Strings selected;
  for (const auto& interface : network.interfaces) {
    if (interface.is_usable && filter.selects(interface.name)) selected.push_back(interface.name);
  }
  const std::string fix = export_line(network, "NCCL_SOCKET_IFNAME");
  if (selected.empty()) {
    verdict.fail(setting.description + " selects no interface that is up", fix);
  } else if (selected == Strings{"lo"}) {
    verdict.warn(setting.description + " selects only loopback", fix);
  } else {
    verdict.pass("NCCL's sockets will use " + join(selected, ", "));
  }
}

Verdict judge_interfaces(const Network& network, const NcclSettings& settings) {
  Verdict verdict;
  const Strings gloo_names = split(network.gloo_interfaces, ",");
  for (const auto& name : gloo_names) judge_gloo_interface(verdict, network, name);
  if (gloo_names.empty()) judge_own_name(verdict, network);
  if (settings.socket_interface.is_set() && !network.interfaces.empty()) {
    judge_nccl_interfaces(verdict, network, settings.socket_interface);
  }
  return verdict;
}

}  // namespace

Checks network_checks() {
  return {make_check("net.interface", "Gloo and NCCL will use an interface that other nodes reach",
                     "set GLOO_SOCKET_IFNAME and NCCL_SOCKET_IFNAME to an interface that is up",
                     judge_interfaces)};
}

}  // namespace clusterdetect
