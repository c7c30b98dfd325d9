#pragma once

#include <cstdint>
#include <string_view>

namespace clusterdetect {

// What a healthy GPU of one model has. 0 is unknown.
struct GpuModel {
  std::uint64_t links = 0;
  double link_speed = 0;  // GB/s
  // A card that has links only if somebody fitted bridges.
  bool needs_bridge = false;
};

// By the name that nvidia-smi prints.
GpuModel gpu_model(std::string_view name);

}  // namespace clusterdetect
