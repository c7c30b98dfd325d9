#include "node/framework/pci.h"

#include "core/base/path.h"
#include "node/framework/reading.h"

namespace clusterdetect {
namespace {

std::vector<PciDevice>* list_for(Pci& pci, Host& host, const std::string& directory) {
  const auto attribute = [&](const char* name) {
    return lower(read_value(host, join_path(directory, name)));
  };
  const std::string vendor = attribute("vendor");
  if (vendor == "0x10de") {
    if (starts_with(attribute("class"), "0x03")) return &pci.gpus;
    if (starts_with(attribute("class"), "0x0680")) return &pci.nvswitches;
  } else if (vendor == "0x19e5") {
    // Huawei's network cards share the vendor.
    const Strings npus = {"0xd100", "0xd500", "0xd801", "0xd802", "0xd803"};
    if (has(npus, attribute("device"))) return &pci.npus;
  } else if (vendor == "0x15b3" && starts_with(attribute("class"), "0x0207")) {
    return &pci.infiniband_adapters;
  }
  return nullptr;
}

}  // namespace

Pci Pci::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  Pci pci;
  for (const auto& address : host.list(kDirectory)) {
    const std::string directory = join_path(kDirectory, address);
    auto* list = list_for(pci, host, directory);
    if (list == nullptr) continue;
    const PciDevice device{address, name_of(host.read_link(directory + "/driver").value_or(""))};
    if (device.driver != "vfio-pci") list->push_back(device);
  }
  return pci;
}

}  // namespace clusterdetect
