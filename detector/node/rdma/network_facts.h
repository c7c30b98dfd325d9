#pragma once

#include <string>
#include <vector>

#include "node/framework/gatherer.h"

namespace clusterdetect {

struct Interface {
  std::string name;
  bool is_usable = false;  // up, and with an address where we can tell
  bool is_infiniband = false;
  Strings addresses;
};

struct InterfaceAddress {
  std::string interface;
  std::string text;  // empty in a tree, which does not tell

  [[nodiscard]] bool is_ipv6() const { return contains(text, ":"); }
  [[nodiscard]] bool is_link_local() const {
    return starts_with(text, "fe80:") || starts_with(text, "169.254.");
  }
};

struct Network {
  static constexpr const char* kSubject = "the network interfaces";
  static Network gather(Gatherer& gatherer);

  std::vector<Interface> interfaces;
  std::vector<InterfaceAddress> running;  // of the interfaces that are up, in the kernel's order
  bool knows_addresses = false;
  std::string own_name;
  Strings own_addresses;  // by /etc/hosts alone, since DNS is another host
  std::string gloo_interfaces;
  std::string gloo_transport;
};

}  // namespace clusterdetect
