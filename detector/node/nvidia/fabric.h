// What the checks of NVSwitch boards share.
#pragma once

#include "node/framework/pci.h"
#include "node/nvidia/gpu_models.h"
#include "node/nvidia/gpu_query.h"

namespace clusterdetect {

// A card without a switch may report a state too, but needs no fabric.
inline bool reports_fabric(const QueriedGpu& gpu, const Pci& pci) {
  return !gpu.fabric_state.empty() &&
         (!pci.nvswitches.empty() || gpu_model(gpu.model).form != GpuForm::kCard);
}

constexpr const char* kFabricManagerFix =
    "systemctl enable --now nvidia-fabricmanager, in the driver's version; B200 and later boards "
    "also need the NVLink subnet manager (nvlsm); in an NVL72 rack both run on the switch trays";

}  // namespace clusterdetect
