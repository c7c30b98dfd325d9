// Parsers of what Ascend's tools print. They take any text, and leave out what they do not know.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clusterdetect {

struct NpuChip {
  std::uint64_t npu = 0;  // the card; it repeats, and need not start at 0
  std::uint64_t chip = 0;
  std::uint64_t device = 0;  // as hccn_tool counts
  std::string model;
  std::string health;
  std::string bus_id;
};

struct NpuInfo {
  std::string version;
  std::vector<NpuChip> chips;
};

// `npu-smi info`
NpuInfo parse_npu_info(std::string_view output);

// `npu-smi info -l`
std::optional<std::uint64_t> parse_card_count(std::string_view output);

// Of hccn_tool's "label: value" lines. Empty if there is none.
std::string labelled_value(std::string_view output, std::string_view label);

// "8.0.0" of a toolkit's version.cfg.
std::string parse_cann_version(std::string_view text);

}  // namespace clusterdetect
