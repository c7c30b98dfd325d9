#include "node/nvidia/nvidia_output.h"

#include <algorithm>
#include <limits>

#include "node/framework/reading.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

struct Numbered {
  std::uint64_t index = 0;
  std::string_view rest;
};

// "Link 3: rest"
std::optional<Numbered> numbered(std::string_view line, std::string_view word) {
  const auto colon = line.find(':');
  if (!starts_with(line, word) || colon == std::string_view::npos) return {};
  const auto index = whole_number(trim(line.substr(word.size(), colon - word.size())));
  if (!index || *index >= kMostIndexes) return {};
  return Numbered{*index, trim(line.substr(colon + 1))};
}

// Blackwell also counts traffic, and errors before correction, which a healthy link has.
bool counts_faults(std::string_view name) {
  const Strings words = split(lower(name), " ");
  const auto says = [&](const Strings& some) {
    return std::find_first_of(words.begin(), words.end(), some.begin(), some.end()) != words.end();
  };
  return says({"errors", "error", "discards", "recovery"}) && !says({"fec", "raw", "ber", "plr"});
}

void read_link_line(GpuLinks& gpu, const Numbered& link) {
  const auto colon = link.rest.rfind(':');
  if (colon != std::string_view::npos) {
    const auto name = trim(link.rest.substr(0, colon));
    const auto value = trim(link.rest.substr(colon + 1));
    if (!counts_faults(name) || value == "N/A") return;
    if (value.empty() || !is_digit(value[0])) {
      gpu.is_garbled = true;
      return;
    }
    gpu.errors[link.index][std::string(name)] =
        leading_number(value).value_or(std::numeric_limits<std::uint64_t>::max());
  } else if (contains(lower(link.rest), "inactive")) {
    gpu.speeds[link.index] = 0;
  } else if (ends_with(link.rest, "GB/s") && is_digit(link.rest[0])) {
    gpu.speeds[link.index] = leading_amount(link.rest);
  } else {
    gpu.is_garbled = true;
  }
}

std::optional<std::uint64_t> gpu_label(std::string_view word) {
  const auto index = starts_with(word, "GPU") ? whole_number(word.substr(3)) : std::nullopt;
  return index && *index < kMostIndexes ? index : std::nullopt;
}

}  // namespace

LinksByGpu parse_nvlink(std::string_view output) {
  LinksByGpu gpus;
  GpuLinks* current = nullptr;
  for (const auto& line : split(without_escapes(output), "\n")) {
    if (const auto gpu = numbered(line, "GPU")) {
      current = &gpus[gpu->index];
      current->model = printable(trim(gpu->rest.substr(0, gpu->rest.find("(UUID")).substr(0, 80)));
    } else if (const auto link = numbered(line, "Link"); link && current != nullptr) {
      read_link_line(*current, *link);
    } else if (current != nullptr && contains(lower(line), "all links are inactive")) {
      current->says_all_inactive = true;
    }
  }
  return gpus;
}

Topology parse_topology(std::string_view output) {
  Topology topology;
  Numbers columns;
  for (const auto& line : split(without_escapes(output), "\n")) {
    const Strings cells = split(line, " \t");
    const auto gpu = gpu_label(cells[0]);
    if (!gpu) continue;
    if (columns.empty()) {
      for (const auto& cell : cells) {
        if (const auto column = gpu_label(cell)) columns.push_back(*column);
      }
      continue;
    }
    auto& peers = topology[*gpu];
    for (std::size_t i = 0; i < columns.size() && i + 1 < cells.size(); ++i) {
      if (!starts_with(cells[i + 1], "NV")) continue;
      peers[columns[i]] = leading_number(cells[i + 1].substr(2)).value_or(0);
    }
  }
  return topology;
}

CapabilitiesByGpu parse_capabilities(std::string_view output) {
  constexpr std::size_t kMostCapabilities = 32;
  CapabilitiesByGpu gpus;
  LinkCapabilities* current = nullptr;
  for (const auto& line : split(without_escapes(output), "\n")) {
    if (const auto gpu = numbered(line, "GPU")) current = &gpus[gpu->index];
    const Strings parts = split(line, ",:");  // Link 0, P2P is supported: true
    if (current == nullptr || parts.size() != 3 || !starts_with(line, "Link ")) continue;
    const auto link = whole_number(trim(std::string_view(parts[0]).substr(4)));
    if (!link || *link >= kMostIndexes || current->size() > kMostCapabilities) continue;
    (*current)[printable(parts[1].substr(0, 80))][*link] = lower(parts[2]) == "true";
  }
  return gpus;
}

}  // namespace clusterdetect
