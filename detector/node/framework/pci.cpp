#include "node/framework/pci.h"

#include <algorithm>
#include <utility>

#include "core/base/path.h"
#include "node/framework/context.h"
#include "node/framework/reading.h"

namespace clusterdetect {
namespace {

PciDevices* list_for(Pci& pci, const std::string& vendor, const PciDevice& device) {
  const bool is_graphics = starts_with(device.class_code, "0x03");
  if (vendor == "0x10de") {
    if (is_graphics) return &pci.nvidia_gpus;
    if (starts_with(device.class_code, "0x0680")) return &pci.nvswitches;
  } else if (vendor == "0x1002") {
    if (is_amd_instinct(device) || (is_graphics && device.driver == "amdgpu")) return &pci.amd_gpus;
  } else if (vendor == "0x19e5") {
    // Huawei's network cards share the vendor.
    const Strings npus = {"0xd100", "0xd500", "0xd801", "0xd802", "0xd803"};
    if (has(npus, device.model) || device.is_accelerator()) return &pci.npus;
  } else if (starts_with(device.class_code, "0x0207")) {
    return &pci.infiniband_adapters;
  } else if (device.model == "0x2100") {
    return &pci.data_direct_functions;
  }
  return nullptr;
}

bool is_screen_card(const PciDevice& gpu, const PciDevices& gpus) {
  if (!gpu.is_display() || gpu.driver == "nvidia") return false;
  const auto alike = std::count_if(gpus.begin(), gpus.end(), [&](const PciDevice& other) {
    return other.is_display() && other.model == gpu.model;
  });
  return alike == 1 && (gpus.size() > 1 || !gpu.driver.empty());
}

void set_screen_cards_aside(Pci& pci) {
  const PciDevices nvidia = std::exchange(pci.nvidia_gpus, {});
  for (const auto& gpu : nvidia) {
    (is_screen_card(gpu, nvidia) ? pci.nvidia_screen_cards : pci.nvidia_gpus).push_back(gpu);
  }
  PciDevices instincts;
  std::copy_if(pci.amd_gpus.begin(), pci.amd_gpus.end(), std::back_inserter(instincts),
               is_amd_instinct);
  if (!instincts.empty()) pci.amd_gpus = std::move(instincts);
}

PcieLink::Rate read_rate(Host& host, const std::string& stem) {
  // A function without a link of its own reads as all zeros or all ones.
  constexpr std::uint64_t kWidest = 32;
  const auto width = leading_number(read_value(host, stem + "_link_width")).value_or(0);
  return {width > kWidest ? 0 : width, leading_amount(read_value(host, stem + "_link_speed"))};
}

}  // namespace

std::string PciDevice::directory() const {
  return join_path(Pci::kDirectory, address);
}

Pci Pci::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  Pci pci;
  for (const auto& address : host.list(kDirectory)) {
    pci.is_listed = true;
    const std::string directory = join_path(kDirectory, address);
    const auto attribute = [&](const char* name) {
      return lower(read_value(host, join_path(directory, name)));
    };
    const std::string vendor = attribute("vendor");
    if (!has({"0x10de", "0x1002", "0x19e5", "0x15b3"}, vendor)) continue;
    const PciDevice device{address, attribute("device"), attribute("class"),
                           name_of(host.read_link(directory + "/driver").value_or(""))};
    if (contains_any(device.driver, {"vfio", "pci-stub", "pciback"})) {
      pci.has_guest_devices = true;
    } else if (auto* list = list_for(pci, vendor, device)) {
      list->push_back(device);
    }
  }
  set_screen_cards_aside(pci);
  return pci;
}

bool is_amd_instinct(const PciDevice& gpu) {
  // Up to the MI250 they have a display class, as the graphics in a processor do.
  return gpu.is_accelerator() || (starts_with(gpu.class_code, "0x03") &&
                                  contains_any(gpu.model, {"0x66a1", "0x738", "0x740", "0x74a"}));
}

bool is_pci_address(const std::string& name) {
  return split(name, ":.").size() == 4;
}

Strings bridges_above(Host& host, const std::string& directory) {
  Strings bridges;
  for (auto above = parent_of(host.real_path(directory)); is_pci_address(name_of(above));
       above = parent_of(above)) {
    bridges.push_back(above);
  }
  return bridges;
}

double PcieLink::bandwidth() const {
  const double payload_share = current.speed < 8 ? 8.0 / 10 : 128.0 / 130;
  return static_cast<double>(current.width) * current.speed * payload_share;
}

PcieLink read_pcie_link(Host& host, const std::string& directory) {
  PcieLink link{read_rate(host, directory + "/current"), read_rate(host, directory + "/max"), {}};
  const Strings bridges = bridges_above(host, directory);
  // A guest's bridges are made up, and say nothing of the real slot.
  if (!bridges.empty() && !is_virtual_machine(host))
    link.slot = read_rate(host, bridges[0] + "/max");
  return link;
}

}  // namespace clusterdetect
