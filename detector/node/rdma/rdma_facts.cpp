#include "node/rdma/rdma_facts.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/base/path.h"
#include "node/framework/pci.h"
#include "node/framework/reading.h"
#include "node/rdma/firmware_reads.h"

namespace clusterdetect {
namespace {

constexpr const char* kDevices = "/sys/class/infiniband";
constexpr const char* kVerbsDevices = "/sys/class/infiniband_verbs";

// How a kernel driver's name begins, and its provider, where the two differ.
constexpr std::array<std::pair<const char*, const char*>, 12> kProviders = {{
    {"mlx5", "mlx5"},
    {"mlx4", "mlx4"},
    {"hfi1", "hfi1verbs"},
    {"ib_qib", "ipathverbs"},
    {"ib_mthca", "mthca"},
    {"ice", "irdma"},
    {"i40e", "irdma"},
    {"idpf", "irdma"},
    {"bnxt", "bnxt_re"},
    {"qede", "qedr"},
    {"hns", "hns"},
    {"be2net", "ocrdma"},
}};

// For a copied tree that has no link to the driver.
std::string provider_by_identity(Host& host, const std::string& directory) {
  const auto attribute = [&](const char* name) {
    return lower(read_value(host, directory + name));
  };
  const std::string alias = attribute("/device/modalias");  // pci:v000015b3d0000101b...
  const bool has_alias = starts_with(alias, "pci:v") && alias.size() >= 22;
  const std::string vendor = has_alias ? "0x" + alias.substr(9, 4) : attribute("/device/vendor");
  const std::string model = has_alias ? "0x" + alias.substr(18, 4) : attribute("/device/device");
  if (vendor == "0x1d0f") return "efa";
  // Connect-IB, which is 0x1011 or MT4113, was the first of mlx5's.
  if (vendor == "0x15b3") return starts_with(model, "0x100") ? "mlx4" : "mlx5";
  const std::string type = attribute("/hca_type");
  if (!starts_with(type, "mt4")) return {};
  return type >= "mt4113" ? "mlx5" : "mlx4";
}

// udev renames devices, so the name tells nothing.
std::string read_provider(Host& host, const std::string& directory, bool is_iwarp) {
  std::string driver = name_of(host.read_link(directory + "/device/driver").value_or(""));
  if (driver.empty()) {
    driver = parse_assignments(read_value(host, directory + "/device/uevent"))["DRIVER"];
  }
  for (const auto& [start, provider] : kProviders) {
    if (starts_with(driver, start)) return provider;
  }
  if (!driver.empty()) return driver;
  if (exists(host, directory + "/device")) return provider_by_identity(host, directory);
  if (is_iwarp) return "siw";
  const bool is_soft =
      exists(host, directory + "/parent") || read_value(host, directory + "/node_desc") == "rxe";
  return is_soft ? "rxe" : provider_by_identity(host, directory);
}

int open_error(Host& host, const std::string& node) {
  const Fact& fact = host.ask("open " + node, [&](const Machine& machine) {
    const std::string path = machine.local_path(node);
    // A tree may be read-only, and its nodes are not ours to open.
    if (machine.is_rooted()) {
      const bool may = ::access(path.c_str(), R_OK | W_OK) == 0 || errno == EROFS;
      return Fact{std::to_string(may ? 0 : errno)};
    }
    const int descriptor = ::open(path.c_str(), O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0) return Fact{std::to_string(errno)};
    ::close(descriptor);
    return Fact{"0"};
  });
  return static_cast<int>(leading_number(join(fact, "")).value_or(ENOENT));
}

// Device names to their uverbs names.
Variables read_verbs_names(Host& host) {
  Variables names;
  for (const auto& name : host.list(kVerbsDevices, "uverbs*")) {
    names[read_value(host, join_path(kVerbsDevices, name) + "/ibdev")] = name;
  }
  return names;
}

// Where that class is masked, libibverbs asks by netlink. The kernel numbers both in one order.
Variables guess_verbs_names(Host& host, const Strings& devices) {
  Variables names;
  const Strings& nodes = host.list("/dev/infiniband", "uverbs*");
  for (std::size_t i = 0; i < devices.size() && !nodes.empty(); ++i) {
    names[devices[i]] = "uverbs" + std::to_string(i);
  }
  return names;
}

RdmaDevice read_device(Host& host, const std::string& name, std::string verbs_name) {
  const std::string directory = join_path(kDevices, name);
  RdmaDevice device;
  device.name = name;
  device.is_iwarp = contains(read_value(host, directory + "/node_type"), "RNIC");
  device.provider = read_provider(host, directory, device.is_iwarp);
  device.board = read_value(host, directory + "/board_id");
  device.firmware = read_value(host, directory + "/fw_ver");
  const std::string parent = name_of(host.real_path(directory + "/device"));
  if (is_pci_address(parent)) device.pci_address = parent;
  device.pci_model = lower(read_value(host, directory + "/device/device"));
  device.is_virtual_function = host.stat(directory + "/device/physfn").is_link;
  const Strings& own = host.list(directory + "/device/infiniband_verbs", "uverbs*");
  if (own.size() == 1) verbs_name = own[0];
  if (verbs_name.empty()) return device;
  device.node = "/dev/infiniband/" + verbs_name;
  device.open_error = open_error(host, device.node);
  return device;
}

// The kernel gives such a sub-device its parent's PCI function and no uverbs device. rdma-core
// names it smiN, and an administrator may choose another name.
bool is_management_device(Host& host, const std::string& name, const Variables& verbs_names) {
  if (starts_with(name, "smi") && whole_number(name.substr(3))) return true;
  const Strings& siblings = host.list(join_path(kDevices, name) + "/device/infiniband");
  return verbs_names.count(name) == 0 &&
         std::any_of(siblings.begin(), siblings.end(),
                     [&](const std::string& other) { return verbs_names.count(other) > 0; });
}

// What the firmware says of one port, and the sysfs file of each value. Captures keep this order.
struct PortAttributes {
  std::string state;
  std::string physical_state;
  std::string rate;
  std::string times_downed;
};
constexpr std::array<std::pair<const char*, std::string PortAttributes::*>, 4> kFirmwareAttributes =
    {{
        {"state", &PortAttributes::state},
        {"phys_state", &PortAttributes::physical_state},
        {"rate", &PortAttributes::rate},
        {"counters/link_downed", &PortAttributes::times_downed},
    }};
constexpr std::string_view kSwitchManagerMark = "switch-management";

PortAttributes port_attributes(const Fact& lines, std::size_t port_index) {
  PortAttributes attributes;
  std::size_t line = port_index * kFirmwareAttributes.size();
  for (const auto& [file, member] : kFirmwareAttributes) attributes.*member = lines.at(line++);
  return attributes;
}

// One line for each attribute of each port, then one that marks an NVSwitch manager. Or only one
// line, which says why not.
Fact read_port_lines(const Gatherer& gatherer, const Machine& machine, const RdmaDevice& device,
                     const Strings& ports) {
  const std::string directory = device.directory();
  Strings paths;
  for (const auto& port : ports) {
    for (const auto& [file, member] : kFirmwareAttributes) {
      paths.push_back(fmt::format("{}/ports/{}/{}", directory, port, file));
    }
  }
  const FirmwareReads attributes = read_from_firmware(machine, paths, gatherer.time_left());
  if (!attributes.trouble.empty()) return {attributes.trouble};
  Fact lines;
  for (const auto& text : attributes.texts) {
    const Strings value = split(text, "\n");
    lines.push_back(value.empty() ? "?" : value[0]);
  }
  double fastest = 0;
  for (std::size_t i = 0; i < ports.size(); ++i)
    fastest = std::max(fastest, leading_amount(port_attributes(lines, i).rate));
  // Product data is slow to read, and those adapters run InfiniBand at 100 Gb/s.
  FirmwareReads product;
  if (device.provider == "mlx5" && fastest <= 100 &&
      !contains(machine.open(directory + "/ports/1/link_layer").read_to_end(64), "Ethernet")) {
    product = read_from_firmware(machine, {directory + "/device/vpd"}, gatherer.time_left());
  }
  if (!product.trouble.empty()) return {product.trouble};
  lines.emplace_back(contains(join(product.texts, ""), "SW_MNG") ? kSwitchManagerMark : "network");
  return lines;
}

std::vector<Gid> read_gids(Host& host, const std::string& port_directory) {
  std::vector<Gid> gids;
  for (const auto& index : host.list(port_directory + "/gids")) {
    const auto address = lower(read_value(host, join_path(port_directory + "/gids", index)));
    const bool is_empty = address.find_first_not_of("0:") == std::string::npos ||
                          address == "fe80:0000:0000:0000:0000:0000:0000:0000";
    if (is_empty) continue;
    const auto type = read_value(host, join_path(port_directory + "/gid_attrs/types", index));
    gids.push_back({leading_number(index).value_or(0), address, !contains(type, "v1")});
  }
  std::sort(gids.begin(), gids.end(), [](const Gid& a, const Gid& b) { return a.index < b.index; });
  return gids;
}

RdmaPorts read_ports(Gatherer& gatherer, const RdmaDevice& device) {
  Host& host = gatherer.host();
  const std::string directory = join_path(kDevices, device.name) + "/ports";
  const Strings& numbers = host.list(directory);
  if (numbers.empty()) return {{}, {directory + " lists no port"}, {}};
  const Fact& lines = host.ask("rdma-ports " + device.name, [&](const Machine& machine) {
    return read_port_lines(gatherer, machine, device, numbers);
  });
  if (lines.size() != numbers.size() * kFirmwareAttributes.size() + 1) {
    return {{}, {fmt::format("reading the ports of {} {}", device.name, join(lines, " "))}, {}};
  }
  if (lines.back() == kSwitchManagerMark) return {{}, {}, {device.name}};
  RdmaPorts ports;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::string& number = numbers[i];
    const PortAttributes attributes = port_attributes(lines, i);
    const std::string port_directory = join_path(directory, number);
    RdmaPort port;
    port.device = device;
    port.number = leading_number(number).value_or(0);
    port.link_layer = read_value(host, port_directory + "/link_layer");
    port.state = leading_number(attributes.state).value_or(0);
    port.physical_state = leading_number(attributes.physical_state).value_or(0);
    port.rate = leading_amount(attributes.rate);
    port.times_downed = leading_number(attributes.times_downed).value_or(0);
    if (port.is_active() && port.is_roce()) port.gids = read_gids(host, port_directory);
    if (port.state == 0) {
      ports.problems.push_back(fmt::format("cannot read a state in {}/state", port_directory));
    } else {
      ports.all.push_back(std::move(port));
    }
  }
  return ports;
}

// The product data marks only some functions of the ConnectX-7 that manages a board's NVSwitches,
// and only root can read it. But no network card has four InfiniBand functions, as that one does.
void set_switch_managers_aside(RdmaPorts& ports, const std::vector<RdmaDevice>& devices) {
  constexpr std::size_t kFunctions = 4;
  std::map<std::string, std::size_t> functions;
  for (const auto& port : ports.all) {
    const RdmaDevice& device = port.device;
    if (device.pci_model == "0x1021" && !device.is_virtual_function && port.is_infiniband() &&
        port.rate <= 100) {
      ++functions[device.card()];
    }
  }
  for (const auto& device : devices) {
    if (has(ports.switch_management, device.name)) functions[device.card()] = kFunctions;
  }
  std::vector<RdmaPort> kept;
  for (const auto& port : ports.all) {
    if (functions[port.device.card()] == kFunctions) {
      ports.switch_management.push_back(port.device.name);
    } else {
      kept.push_back(port);
    }
  }
  ports.all = std::move(kept);
}

}  // namespace

bool RdmaDevice::is_general_purpose() const {
  const Strings providers = {"irdma", "bnxt_re", "qedr", "hns", "ocrdma", "cxgb4", "mana"};
  const Strings connectx_lx = {"0x1015", "0x101f"};
  return has(providers, provider) || (provider == "mlx5" && has(connectx_lx, pci_model));
}

std::string RdmaDevice::card() const {
  return pci_address.empty() ? name : pci_address.substr(0, pci_address.rfind('.'));
}

std::string RdmaDevice::directory() const {
  return join_path(kDevices, name);
}

RdmaDevices RdmaDevices::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  Strings names = host.list(kDevices);
  // mlx5_2 before mlx5_10
  std::stable_sort(names.begin(), names.end(),
                   [](const auto& a, const auto& b) { return a.size() < b.size(); });
  Variables verbs_names = read_verbs_names(host);
  const auto is_left_out = [&](const std::string& name) {
    return !host.is_directory(join_path(kDevices, name)) ||
           is_management_device(host, name, verbs_names);
  };
  names.erase(std::remove_if(names.begin(), names.end(), is_left_out), names.end());
  if (verbs_names.empty()) verbs_names = guess_verbs_names(host, names);
  RdmaDevices devices;
  for (const auto& name : names) devices.all.push_back(read_device(host, name, verbs_names[name]));
  devices.may_be_subset =
      std::any_of(devices.all.begin(), devices.all.end(), std::mem_fn(&RdmaDevice::opens)) &&
      device_share(gatherer, names.size(), "/dev/infiniband", "uverbs*").may_be_subset;
  return devices;
}

RdmaPorts RdmaPorts::gather(Gatherer& gatherer) {
  const auto read = [&](const RdmaDevice& device) { return read_ports(gatherer, device); };
  RdmaPorts ports;
  for (const auto& some : parallel_map(gatherer.get<RdmaDevices>().all, read)) {
    ports.all.insert(ports.all.end(), some.all.begin(), some.all.end());
    append(ports.problems, some.problems);
    append(ports.switch_management, some.switch_management);
  }
  set_switch_managers_aside(ports, gatherer.get<RdmaDevices>().all);
  return ports;
}

bool Gid::is_ipv4() const {
  return starts_with(address, "0000:0000:0000:0000:0000:ffff:");
}

bool Gid::is_link_local() const {
  return starts_with(address, "fe80:") || (is_ipv4() && contains(address, ":ffff:a9fe:"));
}

bool RdmaPort::is_roce() const {
  return link_layer == "Ethernet" && !device.is_iwarp && !device.is_efa();
}

const Gid* RdmaPort::best_gid() const {
  const Gid* best = nullptr;
  for (const auto& gid : gids) {
    if (gid.is_routable() && (best == nullptr || (gid.is_ipv4() && !best->is_ipv4()))) best = &gid;
  }
  return best;
}

}  // namespace clusterdetect
