// Whether PCIe Access Control Services or an IOMMU divert traffic between GPUs.
#include <fmt/format.h>

#include <boost/endian/conversion.hpp>

#include "core/base/path.h"
#include "node/framework/catalogue.h"
#include "node/framework/pci.h"
#include "node/framework/reading.h"
#include "node/framework/wording.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

struct GpuBridges {
  static constexpr const char* kSubject = "the PCI bridges above the GPUs";
  static GpuBridges gather(Gatherer& gatherer);

  bool has_peers = false;
  Variables config_spaces;  // by address
  Strings translated_gpus;
};

// Such as 0000:3b:00.0; the root's own directory is pci0000:3a.
bool is_pci_address(const std::string& name) {
  return split(name, ":.").size() == 4;
}

GpuBridges GpuBridges::gather(Gatherer& gatherer) {
  const auto& gpus = gatherer.get<Pci>().gpus;
  GpuBridges bridges;
  bridges.has_peers =
      gpus.size() > 1 || (!gpus.empty() && !gatherer.get<RdmaDevices>().all.empty());
  if (!bridges.has_peers) return bridges;
  Host& host = gatherer.host();
  for (const auto& gpu : gpus) {
    const std::string directory = host.real_path(join_path(Pci::kDirectory, gpu.address));
    for (auto above = parent_of(directory); is_pci_address(name_of(above));
         above = parent_of(above)) {
      bridges.config_spaces[name_of(above)] = host.read_text(above + "/config").value_or("");
    }
    if (starts_with(read_value(host, directory + "/iommu_group/type"), "DMA")) {
      bridges.translated_gpus.push_back(gpu.address);
    }
  }
  return bridges;
}

constexpr std::size_t kExtendedCapabilities = 0x100;

bool redirects(const std::string& config_space) {
  constexpr std::uint32_t kAcs = 0x000d;
  constexpr std::uint32_t kRequestOrCompletionRedirect = 0x000c;
  const std::vector<unsigned char> bytes(config_space.begin(), config_space.end());
  std::size_t at = kExtendedCapabilities;
  // The count of steps ends a list that loops.
  for (int step = 0; step < 512 && at >= kExtendedCapabilities && at + 8 <= bytes.size(); ++step) {
    const std::uint32_t header = boost::endian::load_little_u32(&bytes[at]);
    if ((header & 0xffffU) == kAcs) {
      return (boost::endian::load_little_u16(&bytes[at + 6]) & kRequestOrCompletionRedirect) != 0;
    }
    at = header >> 20U & 0xffcU;
  }
  return false;
}

Verdict judge_acs(const GpuBridges& bridges) {
  if (!bridges.has_peers) return skipped("no GPU on the PCI bus has a peer");
  Strings redirecting;
  Strings unreadable;
  for (const auto& [address, config_space] : bridges.config_spaces) {
    if (config_space.size() < kExtendedCapabilities) unreadable.push_back(address);
    if (redirects(config_space)) redirecting.push_back(address);
  }
  Verdict verdict;
  if (!redirecting.empty()) {
    verdict.warn("ACS redirects peer-to-peer traffic, which slows it or hangs it, at the bridges " +
                 join(redirecting, ", "));
  }
  // No error: an ordinary user can never read these, and a healthy node must not fail for that.
  if (!unreadable.empty()) {
    verdict.warn("ACS is unknown, as only root may read it, at " + some_of(unreadable, 4),
                 "run `detect doctor --only gpu.acs` as root");
  }
  if (!bridges.translated_gpus.empty()) {
    verdict.warn("an IOMMU translates the addresses of " + some_of(bridges.translated_gpus, 4),
                 "on bare metal, boot with iommu=pt or turn the IOMMU off");
  }
  if (!verdict.findings.empty()) return verdict;
  if (bridges.config_spaces.empty()) return skipped("no PCI bridge is above the GPUs");
  return verdict.pass("no redirection at " + counted(bridges.config_spaces.size(), "bridge"));
}

}  // namespace

Checks acs_checks() {
  return {make_check("gpu.acs", "PCI bridges and the IOMMU let GPUs talk directly",
                     "on bare metal, turn ACS off in the firmware, or for each bridge: setpci -s "
                     "ADDRESS ECAP_ACS+0x6.w=0000; virtual machines need it on",
                     judge_acs)};
}

}  // namespace clusterdetect
