#pragma once

#include <cstdint>
#include <string_view>

namespace clusterdetect {

enum class GpuForm {
  kUnknown,
  kCard,    // it has links only if somebody fitted bridges, or none at all
  kModule,  // it sits on a board that wires its links and all its PCIe lanes
};

// What a healthy GPU of one model has. 0 is unknown.
struct GpuModel {
  GpuForm form = GpuForm::kUnknown;
  std::uint64_t links = 0;
  double link_speed = 0;  // GB/s
};

// By the name that nvidia-smi prints.
GpuModel gpu_model(std::string_view name);

}  // namespace clusterdetect
