// Whether RDMA devices can be opened, and whether those of one model have the same firmware.
#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "node/framework/pci.h"
#include "node/framework/registry.h"
#include "node/framework/wording.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

Finding why_closed(const RdmaDevice& device, Status status) {
  if (device.node.empty()) {
    return {status, device.name + ": the kernel offers no uverbs device for it",
            "modprobe ib_uverbs"};
  }
  if (device.open_error == ENOENT) {
    return {status, fmt::format("{}: {} is absent", device.name, device.node), ""};
  }
  const bool is_denied = device.open_error == EACCES || device.open_error == EPERM;
  return {status,
          fmt::format(
              "{}: {} cannot be opened: {}", device.name, device.node,
              is_denied ? "permission denied" : std::generic_category().message(device.open_error)),
          "give this user read and write access to the node (rdma-core's udev rules set mode "
          "0666), and allow it in the job's or the container's device list"};
}

Verdict judge_devices(const RdmaDevices& devices, const RdmaRole& role, const Pci& pci) {
  if (devices.all.empty()) {
    if (pci.infiniband_adapters.empty()) return skipped(kNoRdmaDevice);
    return Verdict().warn(fmt::format("PCI shows an InfiniBand adapter at {}, but there is {}",
                                      pci.infiniband_adapters[0].address, kNoRdmaDevice),
                          "load its driver (modprobe mlx5_ib); give a container an RDMA device");
  }
  Verdict verdict;
  const bool any_opens =
      std::any_of(devices.all.begin(), devices.all.end(), std::mem_fn(&RdmaDevice::opens));
  const Status if_closed = any_opens ? Status::kWarn : Status::kFail;
  Strings usable;
  Strings firmware;
  Strings addresses;
  for (const auto& device : devices.all) {
    if (device.opens()) {
      usable.push_back(device.name);
    } else {
      verdict.findings.push_back(
          why_closed(device, devices.is_withheld(device) ? Status::kSkip : if_closed));
    }
    add_once(firmware, device.firmware);
    addresses.push_back(device.pci_address);
  }
  // A container may have a namespace of RDMA devices to itself.
  for (const auto& adapter : devices.may_be_subset ? PciDevices{} : pci.infiniband_adapters) {
    if (!adapter.driver.empty() || has(addresses, adapter.address) || has(addresses, "")) continue;
    verdict.warn("no driver holds the InfiniBand adapter at " + adapter.address,
                 "dmesg says why the driver gave the adapter up");
  }
  if (any_opens) verdict.pass("can open " + join(usable, ", "));
  std::sort(firmware.begin(), firmware.end());
  verdict.traits = {{"RDMA devices", std::to_string(devices.all.size())},
                    {"RDMA firmware", join(firmware, ", ")}};
  return role.weigh(verdict);
}

Verdict judge_firmware(const RdmaDevices& devices) {
  // Virtual functions of different chips may share a board id. A version's first part names the
  // chip.
  using Product = std::pair<std::string, std::optional<std::uint64_t>>;
  std::map<Product, std::map<std::string, Strings>> by_board;
  for (const auto& device : devices.all) {
    if (device.board.empty() || device.firmware.empty()) continue;
    by_board[{device.board, leading_number(device.firmware)}][device.firmware].push_back(
        device.name);
  }
  Verdict verdict;
  for (const auto& [board, by_version] : by_board) {
    Strings parts;
    for (const auto& [version, names] : by_version) {
      parts.push_back(fmt::format("{} on {}", version, some_of(names, 8)));
    }
    verdict.add(parts.size() > 1 ? Status::kWarn : Status::kPass,
                fmt::format("board {}: {}", board.first, join(parts, "; ")));
  }
  return by_board.empty() ? skipped("no RDMA device reports its board and firmware") : verdict;
}

}  // namespace

Checks rdma_device_checks() {
  return {
      make_check("rdma.devices", "RDMA device nodes are present and can be opened",
                 "pass the devices in (docker run --device=/dev/infiniband, or Kubernetes' RDMA "
                 "device plugin); on a host, modprobe ib_uverbs",
                 judge_devices),
      make_check("rdma.firmware", "RDMA adapters of one model run the same firmware",
                 "at the next maintenance, install the server vendor's firmware on all of them",
                 judge_firmware),
  };
}

}  // namespace clusterdetect
