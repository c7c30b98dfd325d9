#include "node/rdma/network_facts.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <array>

#include "node/framework/reading.h"

namespace clusterdetect {
namespace {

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

std::vector<InterfaceAddress> running_addresses(Host& host, const Fact& address_lines,
                                                const std::vector<Interface>& interfaces) {
  std::vector<InterfaceAddress> running;
  for (const auto& line : address_lines) {
    const Strings words = split(line, " ");
    if (words.size() == 3 && words[1] == "up") running.push_back({words[0], words[2]});
  }
  if (!address_lines.empty()) return running;
  std::multimap<std::uint64_t, std::string> by_index;
  for (const auto& interface : interfaces) {
    const auto index =
        leading_number(read_value(host, "/sys/class/net/" + interface.name + "/ifindex"));
    if (interface.is_usable)
      by_index.emplace(index.value_or(interface.name == "lo" ? 1 : 2), interface.name);
  }
  for (const auto& [index, name] : by_index) running.push_back({name, {}});
  return running;
}

}  // namespace

Network Network::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  const Fact& address_lines = host.ask("interfaces", list_addresses);
  Network network{read_interfaces(host, address_lines),
                  {},
                  !address_lines.empty(),
                  host_name(host),
                  {},
                  env_value(host, "GLOO_SOCKET_IFNAME"),
                  env_value(host, "GLOO_DEVICE_TRANSPORT")};
  network.running = running_addresses(host, address_lines, network.interfaces);
  for (const auto& line : split(lower(read_value(host, "/etc/hosts")), "\n")) {
    const Strings words = split(line.substr(0, line.find('#')), " \t");
    if (has(words, lower(network.own_name))) network.own_addresses.push_back(words[0]);
  }
  return network;
}

}  // namespace clusterdetect
