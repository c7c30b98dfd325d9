#pragma once

#include <string>
#include <vector>

#include "node/framework/gatherer.h"

namespace clusterdetect {

struct PciDevice {
  std::string address;
  std::string driver;  // empty if none is bound
};

// The devices on the PCI bus that checks care about, less those handed to virtual machines.
struct Pci {
  static constexpr const char* kSubject = "the PCI bus";
  static constexpr const char* kDirectory = "/sys/bus/pci/devices";
  static Pci gather(Gatherer& gatherer);

  std::vector<PciDevice> gpus;
  std::vector<PciDevice> nvswitches;
  std::vector<PciDevice> npus;
  std::vector<PciDevice> infiniband_adapters;
};

}  // namespace clusterdetect
