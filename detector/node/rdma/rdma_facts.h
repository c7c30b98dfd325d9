#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/framework/gatherer.h"

namespace clusterdetect {

struct RdmaDevice {
  std::string name;
  std::string provider;  // rdma-core's name for its driver; empty if sysfs does not tell
  std::string board;
  std::string firmware;
  bool is_iwarp = false;
  std::string node;    // under /dev/infiniband; empty if the kernel offers none
  int open_error = 0;  // an errno value

  [[nodiscard]] bool opens() const { return !node.empty() && open_error == 0; }
  [[nodiscard]] bool is_efa() const { return provider == "efa"; }
};

// What can be read without asking the firmware.
struct RdmaDevices {
  static constexpr const char* kSubject = "the RDMA devices";
  static RdmaDevices gather(Gatherer& gatherer);
  std::vector<RdmaDevice> all;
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

constexpr const char* kNoRdmaDevice = "no RDMA device";

}  // namespace clusterdetect
