#include "node/ascend/ascend_output.h"

#include "core/base/text.h"
#include "node/framework/reading.h"
#include "node/framework/wording.h"

namespace clusterdetect {

NpuInfo parse_npu_info(std::string_view output) {
  constexpr std::size_t kMostChips = 64;
  NpuInfo info;
  bool awaits_second_row = false;
  bool has_name_column = false;
  for (const auto& line : split(without_escapes(output), "\n")) {
    Strings cells = split(line, "|");
    if (line[0] != '|' || cells.empty()) continue;
    if (contains(line, "Process id")) break;
    // The 950 gives the name a column of its own, and leaves the second row's chip blank.
    if (cells.size() > 1 && cells[1] == "Name") has_name_column = true;
    if (has_name_column && awaits_second_row && !whole_number(cells[0])) {
      cells.insert(cells.begin(), "0");
    } else if (has_name_column && !awaits_second_row && cells.size() > 1) {
      cells[0] += " " + cells[1];
      cells.erase(cells.begin() + 1);
    }
    const Strings words = split(printable(cells[0]), " ");
    if (words.size() > 1 && words[0] == "npu-smi") info.version = words.back();
    const auto number = words.empty() ? std::nullopt : whole_number(words[0]);
    if (!number || cells.size() < 3) continue;
    if (awaits_second_row) {
      NpuChip& chip = info.chips.back();
      chip.chip = *number;
      if (words.size() > 1) chip.device = whole_number(words[1]).value_or(chip.device);
      chip.bus_id = printable(cells[1]);
    } else if (info.chips.size() < kMostChips) {
      info.chips.push_back({*number, 0, *number, words.back(), printable(cells[1]), ""});
    } else {
      break;
    }
    awaits_second_row = !awaits_second_row;
  }
  return info;
}

std::optional<std::uint64_t> parse_card_count(std::string_view output) {
  const auto total = whole_number(labelled_value(output, "total count"));
  return total ? total : whole_number(labelled_value(output, "card count"));
}

std::string labelled_value(std::string_view output, std::string_view label) {
  for (const std::string_view line : split(output, "\n")) {
    const auto colon = line.find(':');
    if (colon != std::string_view::npos && lower(trim(line.substr(0, colon))) == label) {
      return printable(trim(line.substr(colon + 1)).substr(0, 80));
    }
  }
  return {};
}

std::string parse_cann_version(std::string_view text) {
  for (const auto& [name, value] : parse_assignments(text)) {
    const Strings parts = split(value, "[]:");
    if (ends_with(name, "_running_version") && !parts.empty()) return parts.back();
  }
  return {};
}

}  // namespace clusterdetect
