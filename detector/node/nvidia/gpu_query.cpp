#include "node/nvidia/gpu_query.h"

#include <algorithm>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <sstream>

#include "node/framework/reading.h"
#include "node/framework/wording.h"
#include "node/nvidia/nvidia_output.h"

namespace clusterdetect {
namespace {

using boost::property_tree::ptree;

// The XML reader recurses and keeps every element, so nonsense could exhaust the stack or memory.
bool is_too_complex(std::string_view xml) {
  constexpr std::ptrdiff_t kMostTags = 200'000;
  if (std::count(xml.begin(), xml.end(), '<') > kMostTags) return true;
  constexpr int kDeepest = 200;
  int depth = 0;
  for (auto at = xml.find('<'); at != std::string_view::npos; at = xml.find('<', at + 1)) {
    const auto tag = xml.substr(at, std::min(xml.find_first_of("<>", at + 1), xml.size()) - at);
    if (starts_with(tag, "</")) {
      depth = std::max(depth - 1, 0);
    } else if (!ends_with(tag, "/") && ++depth > kDeepest) {
      return true;
    }
  }
  return false;
}

// Empty for the ways in which nvidia-smi says that there is no value.
std::string text_at(const ptree& element, const std::string& path) {
  const std::string text = printable(element.get(path, "").substr(0, 200));
  return has({"n/a", "not supported"}, lower(text)) ? "" : text;
}

std::optional<std::uint64_t> number_at(const ptree& element, const std::string& path) {
  return leading_number(text_at(element, path));
}

bool says(const ptree& element, const std::string& path, std::string_view word) {
  return lower(text_at(element, path)) == word;
}

// Those of the paths that hold a number, added up.
std::optional<std::uint64_t> sum_at(const ptree& element, const std::string& parent,
                                    const Strings& paths) {
  std::optional<std::uint64_t> sum;
  for (const auto& path : paths) {
    if (const auto number = number_at(element, parent + "." + path))
      sum = sum.value_or(0) + *number;
  }
  return sum;
}

// Some value at any depth holds these words. That is how NVML's errors show.
bool mentions(const ptree& element, std::string_view words) {
  return contains(element.data(), words) ||
         std::any_of(element.begin(), element.end(),
                     [&](const auto& child) { return mentions(child.second, words); });
}

GpuMemory read_memory(const ptree& gpu) {
  // Drivers have split and renamed these, and each prints only its own.
  const Strings uncorrectable = {"double_bit.total", "dram_uncorrectable", "sram_uncorrectable",
                                 "sram_uncorrectable_parity", "sram_uncorrectable_secded"};
  const auto is_flagged = [&](const char* path) {
    return says(gpu, path, "yes") || says(gpu, path, "1");
  };
  GpuMemory memory;
  memory.mebibytes = number_at(gpu, "fb_memory_usage.total").value_or(0);
  if (says(gpu, "ecc_mode.current_ecc", "enabled")) memory.has_ecc = true;
  if (says(gpu, "ecc_mode.current_ecc", "disabled")) memory.has_ecc = false;
  memory.recent_errors = sum_at(gpu, "ecc_errors.volatile", uncorrectable);
  memory.lifetime_errors = sum_at(gpu, "ecc_errors.aggregate", uncorrectable);
  memory.remapped_rows = sum_at(gpu, "remapped_rows", {"remapped_row_corr", "remapped_row_unc"});
  memory.retired_pages = sum_at(
      gpu, "retired_pages",
      {"multiple_single_bit_retirement.retired_count", "double_bit_retirement.retired_count"});
  memory.full_banks =
      number_at(gpu, "remapped_rows.row_remapper_histogram.row_remapper_histogram_none")
          .value_or(0);
  memory.has_failed_remap = is_flagged("remapped_rows.remapped_row_failure");
  memory.is_unrepairable = is_flagged("ecc_errors.unrepairable_memory");
  memory.exceeds_sram_threshold = is_flagged("ecc_errors.aggregate.sram_threshold_exceeded");
  memory.has_pending_remap = is_flagged("remapped_rows.remapped_row_pending");
  memory.has_pending_retirement = is_flagged("retired_pages.pending_retirement") ||
                                  is_flagged("retired_pages.pending_blacklist");
  memory.has_pending_repair = is_flagged("ecc_errors.channel_repair_pending") ||
                              is_flagged("ecc_errors.tpc_repair_pending");
  return memory;
}

// Driver 535 renamed throttle reasons to event reasons.
bool has_clock_reason(const ptree& gpu, const std::string& reason,
                      std::string_view state = "active") {
  return says(gpu, "clocks_event_reasons.clocks_event_reason_" + reason, state) ||
         says(gpu, "clocks_throttle_reasons.clocks_throttle_reason_" + reason, state);
}

GpuSlowdown read_slowdown(const ptree& gpu) {
  GpuSlowdown slowdown;
  slowdown.by_hardware = has_clock_reason(gpu, "hw_slowdown");
  slowdown.by_power_brake = has_clock_reason(gpu, "hw_power_brake_slowdown");
  slowdown.by_hardware_thermal = has_clock_reason(gpu, "hw_thermal_slowdown");
  slowdown.by_software_thermal = has_clock_reason(gpu, "sw_thermal_slowdown");
  slowdown.is_reported = slowdown.by_hardware || has_clock_reason(gpu, "hw_slowdown", "not active");
  return slowdown;
}

RecoveryAction read_recovery(const ptree& gpu) {
  const std::string action = lower(text_at(gpu, "gpu_recovery_action"));
  if (contains(action, "reboot")) return RecoveryAction::kReboot;
  if (contains(action, "drain and reset")) return RecoveryAction::kDrainAndReset;
  if (contains(action, "reset") || says(gpu, "gpu_reset_status.reset_required", "yes") ||
      mentions(gpu, "GPU requires reset")) {
    return RecoveryAction::kReset;
  }
  if (contains_any(action, {"drain", "recover"})) return RecoveryAction::kOther;
  if (says(gpu, "gpu_reset_status.drain_and_reset_recommended", "yes")) {
    return RecoveryAction::kDrainAndReset;
  }
  const bool is_none = action == "none" || says(gpu, "gpu_reset_status.reset_required", "no");
  return is_none ? RecoveryAction::kNone : RecoveryAction::kUnknown;
}

std::vector<GpuProcess> read_compute_processes(const ptree& gpu) {
  std::vector<GpuProcess> processes;
  if (const auto list = gpu.get_child_optional("processes")) {
    for (const auto& [name, process] : *list) {
      // G is graphics, and C+G a desktop program.
      const std::string type = text_at(process, "type");
      const auto id = number_at(process, "pid");
      if (!id || !contains(type, "C") || contains(type, "G")) continue;
      processes.push_back({*id, text_at(process, "process_name")});
    }
  }
  return processes;
}

// nvidia-smi gives the domain eight digits.
std::string sysfs_address(const std::string& id) {
  return lower(id.size() == 16 && starts_with(id, "0000") ? id.substr(4) : id);
}

void read_modes(QueriedGpu& gpu, const ptree& element) {
  constexpr std::uint64_t kFirstLowPowerState = 5;
  gpu.is_idle = has_clock_reason(element, "gpu_idle");
  const std::string state = text_at(element, "performance_state");
  gpu.is_powered_down =
      starts_with(state, "P") && leading_number(state.substr(1)) >= kFirstLowPowerState;
  gpu.has_mig = says(element, "mig_mode.current_mig", "enabled");
  gpu.has_c2c = says(element, "c2c_mode", "enabled");
  const std::string mode = lower(text_at(element, "gpu_virtualization_mode.virtualization_mode"));
  if (mode == "vgpu") gpu.virtualization = GpuVirtualization::kVgpu;
  if (starts_with(mode, "pass")) gpu.virtualization = GpuVirtualization::kPassThrough;
}

QueriedGpu read_gpu(const ptree& element) {
  const auto number = [&](const std::string& path) { return number_at(element, path).value_or(0); };
  QueriedGpu gpu;
  gpu.model = text_at(element, "product_name");
  gpu.address = sysfs_address(text_at(element, "<xmlattr>.id"));
  gpu.firmware = text_at(element, "vbios_version");
  // Healthy GPUs give an unknown error for a fan or a counter, but not for these.
  gpu.is_lost = mentions(element, "GPU is lost") ||
                says(element, "product_name", "unknown error") ||
                says(element, "performance_state", "unknown error");
  read_modes(gpu, element);
  gpu.recovery = read_recovery(element);
  gpu.recovery_text = text_at(element, "gpu_recovery_action");
  gpu.memory = read_memory(element);
  gpu.slowdown = read_slowdown(element);
  gpu.link_width = number("pci.pci_gpu_link_info.link_widths.current_link_width");
  gpu.max_link_width = number("pci.pci_gpu_link_info.link_widths.max_link_width");
  gpu.max_link_generation = number("pci.pci_gpu_link_info.pcie_gen.max_link_gen");
  gpu.power_limit = std::max(number("gpu_power_readings.current_power_limit"),
                             number("power_readings.power_limit"));
  gpu.default_power_limit = std::max(number("gpu_power_readings.default_power_limit"),
                                     number("power_readings.default_power_limit"));
  gpu.compute_processes = read_compute_processes(element);
  gpu.fabric_state = text_at(element, "fabric.state");
  gpu.fabric_status = text_at(element, "fabric.status");
  if (const auto health = element.get_child_optional("fabric.health")) {
    for (const auto& [name, value] : *health) gpu.fabric_health[name] = value.data();
  }
  return gpu;
}

}  // namespace

std::optional<GpuQuery> parse_gpu_query(std::string_view output) {
  // Warnings may stand before and after the document.
  const auto start = output.find('<');
  const auto end = output.rfind('>');
  if (end == std::string_view::npos || start > end || is_too_complex(output)) return {};
  std::istringstream stream(std::string(output.substr(start, end - start + 1)));
  ptree document;
  try {
    read_xml(stream, document, boost::property_tree::xml_parser::trim_whitespace);
  } catch (const boost::property_tree::ptree_error&) {
    return {};
  }
  const ptree& log = document.get_child("nvidia_smi_log", document);
  GpuQuery query{log.get("driver_version", ""), {}};
  for (const auto& [name, element] : log) {
    if (name == "gpu" && query.gpus.size() < kMostIndexes) query.gpus.push_back(read_gpu(element));
  }
  if (query.gpus.empty() && log.count("fabric") > 0) query.gpus.push_back(read_gpu(log));
  if (query.gpus.empty() && query.driver.empty()) return {};
  return query;
}

}  // namespace clusterdetect
