#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/framework/context.h"
#include "node/framework/verdict.h"

namespace clusterdetect {

struct RdmaDevice {
  std::string name;
  std::string provider;  // rdma-core's name for its driver; empty if sysfs does not tell
  std::string board;
  std::string firmware;
  std::string pci_address;  // empty for a soft device
  std::string pci_model;
  bool is_iwarp = false;
  bool is_virtual_function = false;  // as its host sees it
  std::string node;                  // under /dev/infiniband; empty if the kernel offers none
  int open_error = 0;                // an errno value

  [[nodiscard]] bool opens() const { return !node.empty() && open_error == 0; }
  [[nodiscard]] bool is_efa() const { return provider == "efa"; }
  // An ordinary Ethernet card, whose RDMA driver loads whether or not anybody wants it.
  [[nodiscard]] bool is_general_purpose() const;
  // The same for the functions of one card.
  [[nodiscard]] std::string card() const;
  [[nodiscard]] bool is_like(const RdmaDevice& other) const {
    return provider == other.provider && board == other.board;
  }
  [[nodiscard]] std::string directory() const;
};

// What can be read without asking the firmware.
struct RdmaDevices {
  static constexpr const char* kSubject = "the RDMA devices";
  static RdmaDevices gather(Gatherer& gatherer);
  std::vector<RdmaDevice> all;  // less the sub-devices for subnet management, which carry no data
  bool may_be_subset = false;   // a job or a container can open some, and may be denied the others

  [[nodiscard]] bool is_withheld(const RdmaDevice& device) const {
    return may_be_subset && !device.opens();
  }
};

struct Gid {
  std::uint64_t index = 0;
  std::string address;
  bool is_v2 = false;

  [[nodiscard]] bool is_ipv4() const;
  [[nodiscard]] bool is_link_local() const;
  [[nodiscard]] bool is_routable() const { return is_v2 && !is_link_local(); }
};

struct RdmaPort {
  enum State : std::uint64_t { kDown = 1, kInit = 2, kArmed = 3, kActive = 4, kActiveDefer = 5 };
  static constexpr std::uint64_t kPhysicallyDisabled = 3;

  RdmaDevice device;
  std::uint64_t number = 0;
  std::string link_layer;
  std::uint64_t state = 0;
  std::uint64_t physical_state = 0;
  double rate = 0;  // Gb/s; 0 if unknown
  std::uint64_t times_downed = 0;
  std::vector<Gid> gids;  // those in use, of an active RoCE port

  [[nodiscard]] std::string name() const { return device.name + ":" + std::to_string(number); }
  [[nodiscard]] bool is_active() const { return state == kActive || state == kActiveDefer; }
  [[nodiscard]] bool is_infiniband() const { return link_layer == "InfiniBand"; }
  [[nodiscard]] bool is_roce() const;
  // A routable entry, IPv4 for choice. Null if there is none.
  [[nodiscard]] const Gid* best_gid() const;
};

struct RdmaPorts {
  static constexpr const char* kSubject = "the RDMA ports";
  static RdmaPorts gather(Gatherer& gatherer);

  std::vector<RdmaPort> all;
  Strings problems;           // why some could not be read
  Strings switch_management;  // adapters that only manage NVSwitch; their ports are left out
};

// The counters of one port, by their names in sysfs.
using PortCounters = std::map<std::string, std::uint64_t>;

struct RdmaCounters {
  static constexpr const char* kSubject = "the RDMA ports' error counters";
  static RdmaCounters gather(Gatherer& gatherer);

  std::map<std::string, PortCounters> by_port;  // of the active ports
  Strings problems;
};

// Whether this node is meant to use RDMA at all.
struct RdmaRole {
  static constexpr const char* kSubject = "the use of the RDMA devices";
  static RdmaRole gather(Gatherer& gatherer);

  enum class Kind {
    kUnused,      // only general-purpose cards, and none has a link
    kIncidental,  // only general-purpose cards, which may well carry nothing but TCP
    kFabric,
  };
  Kind kind = Kind::kFabric;

  // The verdict as far as it matters for this role.
  [[nodiscard]] Verdict weigh(Verdict verdict) const;
};

constexpr const char* kNoRdmaDevice = "no RDMA device";

}  // namespace clusterdetect
