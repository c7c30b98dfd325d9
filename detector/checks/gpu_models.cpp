#include "checks/gpu_models.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace clusterdetect {
namespace {

struct Row {
  const char* words;  // all of them are in the name
  GpuModel model;
};

// The first row that matches stands.
constexpr std::array kRows = {
    Row{"H100 PCIE", {12, 26.562, true}},
    Row{"A100 PCIE", {12, 25, true}},
    Row{"RTX 3090", {4, 14.062, true}},
    Row{"RTX A6000", {4, 14.062, true}},
    Row{"PCIE", {0, 0, true}},
    Row{"NVL", {0, 0, true}},
    Row{"RTX", {0, 0, true}},
    Row{"GEFORCE", {0, 0, true}},
    Row{"QUADRO", {0, 0, true}},
    Row{"A30", {0, 0, true}},
    Row{"A40", {0, 0, true}},
    Row{"V100 SXM2", {6, 25.781}},
    Row{"A100 SXM4", {12, 25}},
    Row{"H100", {18, 26.562}},
    Row{"H200", {18, 26.562}},
    Row{"H800", {8, 26.562}},
    Row{"B200", {18, 50}},
    Row{"B300", {18, 53.125}},
    Row{"GB200", {18, 53.125}},
    Row{"GB300", {18, 53.125}},
};

}  // namespace

GpuModel gpu_model(std::string_view name) {
  const Strings words = split(upper(name), " -_");
  for (const auto& row : kRows) {
    const Strings needed = split(row.words, " ");
    if (std::all_of(needed.begin(), needed.end(), [&](auto& word) { return has(words, word); })) {
      return row.model;
    }
  }
  return {};
}

}  // namespace clusterdetect
