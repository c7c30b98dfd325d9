// Parsers of nvidia-smi's plain text. They take any text, and leave out what they do not know.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "node/framework/verdict.h"

namespace clusterdetect {

// Of GPUs and of links: far above any real node, and low enough that nonsense costs little.
constexpr std::uint64_t kMostIndexes = 256;

struct GpuLinks {
  std::string model;
  // Of `nvlink -s`: GB/s by link, 0 for an inactive one.
  std::map<std::uint64_t, double> speeds;
  // Of `nvlink -e`: by link and name, the counters that are 0 on a healthy link.
  std::map<std::uint64_t, std::map<std::string, std::uint64_t>> errors;
  bool says_all_inactive = false;
  // A line about a link was not understood.
  bool is_garbled = false;
};
using LinksByGpu = std::map<std::uint64_t, GpuLinks>;

// `nvlink -s` or `nvlink -e`.
LinksByGpu parse_nvlink(std::string_view output);

// `topo -m`: for each GPU, the GPUs that it reaches over NVLink, and by how many links.
using Topology = std::map<std::uint64_t, std::map<std::uint64_t, std::uint64_t>>;
Topology parse_topology(std::string_view output);

// `nvlink -c`: by capability and link, whether the link has it.
using LinkCapabilities = std::map<std::string, std::map<std::uint64_t, bool>>;
using CapabilitiesByGpu = std::map<std::uint64_t, LinkCapabilities>;
CapabilitiesByGpu parse_capabilities(std::string_view output);

}  // namespace clusterdetect
