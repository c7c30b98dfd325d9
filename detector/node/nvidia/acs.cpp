// Whether PCIe Access Control Services or an IOMMU divert traffic between GPUs.
#include <fmt/format.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "core/base/path.h"
#include "node/framework/context.h"
#include "node/framework/pci.h"
#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

// The bits of the ACS control register.
constexpr std::uint16_t kSourceValidation = 0x01;
constexpr std::uint16_t kRequestRedirect = 0x04;
constexpr std::uint16_t kCompletionRedirect = 0x08;
constexpr std::uint16_t kUpstreamForwarding = 0x10;

constexpr std::size_t kExtendedCapabilities = 0x100;

using ConfigSpace = std::vector<unsigned char>;

std::uint16_t acs_control(const ConfigSpace& bytes) {
  constexpr std::uint32_t kAcs = 0x000d;
  std::size_t at = kExtendedCapabilities;
  // The count of steps ends a list that loops.
  for (int step = 0; step < 512 && at >= kExtendedCapabilities && at + 8 <= bytes.size(); ++step) {
    const std::uint32_t header = boost::endian::load_little_u32(&bytes[at]);
    if ((header & 0xffffU) == kAcs) {
      return boost::endian::load_little_u16(&bytes[at + 6]) &
             (kSourceValidation | kRequestRedirect | kCompletionRedirect | kUpstreamForwarding);
    }
    at = header >> 20U & 0xffcU;
  }
  return 0;
}

bool is_root_port(const ConfigSpace& bytes) {
  constexpr std::size_t kFirstCapability = 0x34;
  constexpr unsigned kPciExpress = 0x10;
  constexpr unsigned kRootPort = 4;
  if (bytes.size() < kExtendedCapabilities) return false;
  std::size_t at = bytes[kFirstCapability] & 0xfcU;
  for (int step = 0; step < 64 && at != 0; ++step) {
    if (bytes[at] == kPciExpress) return bytes[at + 2] >> 4U == kRootPort;
    at = bytes[at + 1] & 0xfcU;
  }
  return false;
}

struct Bridge {
  std::string address;
  bool is_readable = false;
  bool is_root_port = false;
  std::uint16_t acs = 0;
};

struct GpuPath {
  std::string gpu;
  std::vector<Bridge> bridges;  // the nearest first
  bool is_on_nvidia_cpu = false;
  bool is_translated = false;

  // What rdma-core's rdma_topo sets for ConnectX-8's Data Direct. The kernel never does by itself.
  [[nodiscard]] bool has_data_direct_acs() const {
    return bridges.size() > 1 &&
           bridges.front().acs == (kSourceValidation | kRequestRedirect | kUpstreamForwarding) &&
           bridges.back().acs == (kRequestRedirect | kCompletionRedirect | kUpstreamForwarding);
  }
};

struct GpuPaths {
  static constexpr const char* kSubject = "the PCI bridges above the GPUs";
  static GpuPaths gather(Gatherer& gatherer);

  std::vector<GpuPath> all;  // none if no GPU has a peer
  bool is_guest = false;
};

GpuPath read_path(Host& host, const PciDevice& gpu) {
  GpuPath path{gpu.address, {}, false, false};
  for (const auto& directory : bridges_above(host, gpu.directory())) {
    const std::string text = host.read_text(directory + "/config").value_or("");
    const ConfigSpace bytes(text.begin(), text.end());
    path.bridges.push_back({name_of(directory), bytes.size() >= kExtendedCapabilities,
                            is_root_port(bytes), acs_control(bytes)});
    path.is_on_nvidia_cpu = read_value(host, directory + "/vendor") == "0x10de";
  }
  path.is_translated =
      starts_with(read_value(host, host.real_path(gpu.directory()) + "/iommu_group/type"), "DMA");
  return path;
}

GpuPaths GpuPaths::gather(Gatherer& gatherer) {
  const auto& pci = gatherer.get<Pci>();
  PciDevices gpus = pci.nvidia_gpus;
  std::copy_if(pci.amd_gpus.begin(), pci.amd_gpus.end(), std::back_inserter(gpus), is_amd_instinct);
  if (gpus.empty() || (gpus.size() == 1 && gatherer.get<RdmaDevices>().all.empty())) return {};
  GpuPaths paths{{}, is_virtual_machine(gatherer.host())};
  for (const auto& gpu : gpus) paths.all.push_back(read_path(gatherer.host(), gpu));
  return paths;
}

// The GPUs and bridges of each kind.
struct AcsSurvey {
  Strings data_direct;
  Strings without_data_direct;
  Strings on_nvidia_cpu;
  Strings translated;
  Strings unreadable;
  Strings redirecting;
  Strings direct;

  void add(const GpuPath& path, bool offers_data_direct) {
    const bool is_readable =
        std::all_of(path.bridges.begin(), path.bridges.end(), std::mem_fn(&Bridge::is_readable));
    if (!is_readable) unreadable.push_back(path.gpu);
    if (path.has_data_direct_acs()) {
      data_direct.push_back(path.gpu);
    } else if (offers_data_direct || path.is_on_nvidia_cpu) {
      if (is_readable)
        (offers_data_direct ? without_data_direct : on_nvidia_cpu).push_back(path.gpu);
    } else {
      if (path.is_translated) translated.push_back(path.gpu);
      for (const auto& bridge : path.bridges) {
        // What has come up to a root port goes through the processor in any case.
        const bool redirects =
            !bridge.is_root_port && (bridge.acs & (kRequestRedirect | kCompletionRedirect)) != 0;
        if (bridge.is_readable) add_once(redirects ? redirecting : direct, bridge.address);
      }
    }
  }
};

Verdict judge_acs(const GpuPaths& paths, const Pci& pci) {
  if (paths.all.empty()) return skipped("no GPU on the PCI bus has a peer");
  if (paths.is_guest) return skipped("a virtual machine needs ACS, and its host sets it");
  if (pci.has_guest_devices) return skipped("this node's virtual machines need ACS and the IOMMU");
  AcsSurvey survey;
  for (const auto& path : paths.all) survey.add(path, !pci.data_direct_functions.empty());
  Verdict verdict;
  if (!survey.redirecting.empty()) {
    verdict.warn("ACS redirects peer-to-peer traffic, which slows it or hangs it, at the bridges " +
                 join(survey.redirecting, ", "));
  }
  if (!survey.translated.empty()) {
    verdict.warn("an IOMMU translates the addresses of " + some_of(survey.translated, 4),
                 "on x86, boot with iommu=pt, unless the node needs DMA isolation");
  }
  if (!survey.without_data_direct.empty()) {
    verdict.warn("ACS is not as ConnectX Data Direct needs it above " +
                     some_of(survey.without_data_direct, 4),
                 "do not turn ACS off; rdma-core's `rdma_topo check` shows the right settings");
  }
  if (!survey.on_nvidia_cpu.empty()) {
    verdict.note("NVIDIA's processors need ACS and the IOMMU; `rdma_topo check` judges them");
  }
  if (!survey.unreadable.empty()) {
    return verdict.unseen("reading ACS needs root: run `detect doctor --only gpu.acs` as root");
  }
  if (verdict.status() == Status::kWarn) return verdict;
  if (!survey.data_direct.empty()) {
    verdict.pass("ACS is set for ConnectX Data Direct above " + some_of(survey.data_direct, 4));
  }
  if (!survey.direct.empty())
    verdict.pass("no redirection at " + counted(survey.direct.size(), "bridge"));
  return verdict.findings.empty() ? skipped("no PCI bridge is above the GPUs") : verdict;
}

}  // namespace

Checks acs_checks() {
  return {
      make_check("gpu.acs", "PCI bridges and the IOMMU let GPUs talk directly",
                 "unless the node hosts virtual machines or its vendor requires ACS, turn it off "
                 "in the firmware, or for each bridge: setpci -s ADDRESS ECAP_ACS+0x6.w=0000",
                 judge_acs)};
}

}  // namespace clusterdetect
