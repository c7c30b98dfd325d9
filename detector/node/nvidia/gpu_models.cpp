#include "node/nvidia/gpu_models.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace clusterdetect {
namespace {

struct NamedModel {
  const char* words;  // all of them are in the name
  GpuModel model;
};

// The first row that matches stands.
constexpr std::array kModels = {
    NamedModel{"H100 PCIE", {12, 26.562, true}},
    NamedModel{"A100 PCIE", {12, 25, true}},
    NamedModel{"RTX 3090", {4, 14.062, true}},
    NamedModel{"RTX A6000", {4, 14.062, true}},
    NamedModel{"PCIE", {0, 0, true}},
    NamedModel{"NVL", {0, 0, true}},
    NamedModel{"RTX", {0, 0, true}},
    NamedModel{"GEFORCE", {0, 0, true}},
    NamedModel{"QUADRO", {0, 0, true}},
    NamedModel{"A30", {0, 0, true}},
    NamedModel{"A40", {0, 0, true}},
    NamedModel{"V100 SXM2", {6, 25.781}},
    NamedModel{"A100 SXM4", {12, 25}},
    NamedModel{"H100", {18, 26.562}},
    NamedModel{"H200", {18, 26.562}},
    NamedModel{"H800", {8, 26.562}},
    NamedModel{"B200", {18, 50}},
    NamedModel{"B300", {18, 53.125}},
    NamedModel{"GB200", {18, 53.125}},
    NamedModel{"GB300", {18, 53.125}},
};

}  // namespace

GpuModel gpu_model(std::string_view name) {
  const Strings words = split(upper(name), " -_");
  for (const auto& row : kModels) {
    const Strings needed = split(row.words, " ");
    if (std::all_of(needed.begin(), needed.end(), [&](auto& word) { return has(words, word); })) {
      return row.model;
    }
  }
  return {};
}

}  // namespace clusterdetect
