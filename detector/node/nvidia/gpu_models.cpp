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

constexpr GpuForm kCard = GpuForm::kCard;
constexpr GpuForm kModule = GpuForm::kModule;

// The first row that matches stands.
constexpr std::array kModels = {
    NamedModel{"H100 PCIE", {kCard, 12, 26.562}},
    NamedModel{"A100 PCIE", {kCard, 12, 25}},
    NamedModel{"RTX 3090", {kCard, 4, 14.062}},
    NamedModel{"RTX A6000", {kCard, 4, 14.062}},
    NamedModel{"PCIE", {kCard}},
    NamedModel{"NVL", {kCard}},
    NamedModel{"V100 SXM2", {kModule, 6, 25.781}},
    NamedModel{"A100 SXM4", {kModule, 12, 25}},
    NamedModel{"H100", {kModule, 18, 26.562}},
    NamedModel{"H200", {kModule, 18, 26.562}},
    NamedModel{"H800", {kModule, 8, 26.562}},
    NamedModel{"H20", {kModule}},
    NamedModel{"B200", {kModule, 18, 50}},
    NamedModel{"B300", {kModule, 18, 53.125}},
    NamedModel{"GB200", {kModule, 18, 53.125}},
    NamedModel{"GB300", {kModule, 18, 53.125}},
};

constexpr const char* kOtherCards =
    "RTX GTX GEFORCE QUADRO TITAN K80 M10 M40 M60 P4 P40 T4 T4G A2 A10 A10G A16 A30 A40 L2 L4 L20 "
    "L40 L40S";

}  // namespace

GpuModel gpu_model(std::string_view name) {
  const Strings words = split(upper(name), " -_");
  for (const auto& row : kModels) {
    const Strings needed = split(row.words, " ");
    if (std::all_of(needed.begin(), needed.end(), [&](auto& word) { return has(words, word); })) {
      return row.model;
    }
  }
  const Strings cards = split(kOtherCards, " ");
  for (const auto& word : words) {
    if (has(cards, word)) return {kCard};
    if (starts_with(word, "SXM")) return {kModule};
  }
  return {};
}

}  // namespace clusterdetect
