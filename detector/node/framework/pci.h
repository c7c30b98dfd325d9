#pragma once

#include <string>
#include <vector>

#include "node/framework/gatherer.h"

namespace clusterdetect {

struct PciDevice {
  std::string address;
  std::string model;       // the device id, such as 0x2330
  std::string class_code;  // such as 0x030200
  std::string driver;      // empty if none is bound

  [[nodiscard]] std::string directory() const;
  [[nodiscard]] bool is_display() const { return starts_with(class_code, "0x0300"); }
  [[nodiscard]] bool is_accelerator() const { return starts_with(class_code, "0x12"); }
};
using PciDevices = std::vector<PciDevice>;

// The devices on the PCI bus that checks care about, less those handed to virtual machines.
struct Pci {
  static constexpr const char* kSubject = "the PCI bus";
  static constexpr const char* kDirectory = "/sys/bus/pci/devices";
  static Pci gather(Gatherer& gatherer);

  bool is_listed = false;  // some sandboxes show no bus at all
  bool has_guest_devices = false;
  PciDevices nvidia_gpus;
  PciDevices nvidia_screen_cards;  // without NVIDIA's driver, and not meant for jobs
  PciDevices nvswitches;
  PciDevices amd_gpus;  // only the Instinct ones, if there are any
  PciDevices npus;
  PciDevices infiniband_adapters;
  PciDevices data_direct_functions;  // of ConnectX-8 and later
};

bool is_amd_instinct(const PciDevice& gpu);

// Such as 0000:3b:00.0; a root's own directory is pci0000:3a.
bool is_pci_address(const std::string& name);
// The directories of the bridges above a device's directory, the nearest first.
Strings bridges_above(Host& host, const std::string& directory);

// 0 stands for unknown.
struct PcieLink {
  struct Rate {
    std::uint64_t width = 0;
    double speed = 0;  // GT/s
  };
  Rate current;
  Rate device;  // the most that the device can do
  Rate slot;    // the most that the port above it can do

  // What the current link carries, in Gb/s.
  [[nodiscard]] double bandwidth() const;
};

PcieLink read_pcie_link(Host& host, const std::string& directory);

}  // namespace clusterdetect
