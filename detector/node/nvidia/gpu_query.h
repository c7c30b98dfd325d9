// The parser of `nvidia-smi -q -x`. It takes any text, and leaves out what it does not know.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/host/machine.h"

namespace clusterdetect {

enum class GpuVirtualization { kNone, kPassThrough, kVgpu };
enum class RecoveryAction { kUnknown, kNone, kDrainAndReset, kReset, kReboot, kOther };

struct GpuMemory {
  std::uint64_t mebibytes = 0;
  std::optional<bool> has_ecc;
  // Empty where the GPU does not count.
  std::optional<std::uint64_t> recent_errors;  // uncorrectable, since the driver was loaded
  std::optional<std::uint64_t> lifetime_errors;
  std::optional<std::uint64_t> remapped_rows;
  std::optional<std::uint64_t> retired_pages;
  std::uint64_t full_banks = 0;  // that have no spare row left
  bool has_failed_remap = false;
  bool is_unrepairable = false;
  bool exceeds_sram_threshold = false;
  bool has_pending_remap = false;
  bool has_pending_retirement = false;
  bool has_pending_repair = false;
};

struct GpuSlowdown {
  bool is_reported = false;
  bool by_hardware = false;
  bool by_power_brake = false;
  bool by_hardware_thermal = false;
  bool by_software_thermal = false;
};

struct GpuProcess {
  std::uint64_t id = 0;
  std::string name;
};

// Numbers are 0, and texts empty, where the GPU does not tell.
struct QueriedGpu {
  std::string model;
  std::string address;  // as sysfs writes it
  std::string firmware;
  bool is_lost = false;
  bool is_idle = false;
  bool is_powered_down = false;  // in a state in which it may narrow its PCIe link
  bool has_mig = false;
  bool has_c2c = false;  // its link to the processor is not PCIe
  GpuVirtualization virtualization = GpuVirtualization::kNone;
  RecoveryAction recovery = RecoveryAction::kUnknown;
  std::string recovery_text;
  GpuMemory memory;
  GpuSlowdown slowdown;
  std::uint64_t link_width = 0;
  std::uint64_t max_link_width = 0;
  std::uint64_t max_link_generation = 0;  // of the GPU and its slot together
  std::uint64_t power_limit = 0;          // W
  std::uint64_t default_power_limit = 0;
  std::vector<GpuProcess> compute_processes;
  std::string fabric_state;
  std::string fabric_status;
  Variables fabric_health;

  [[nodiscard]] bool has_joined_fabric() const { return lower(fabric_state) == "completed"; }
};

struct GpuQuery {
  std::string driver;
  std::vector<QueriedGpu> gpus;
};

// Nothing if it is not that output.
std::optional<GpuQuery> parse_gpu_query(std::string_view output);

}  // namespace clusterdetect
