// What the amdgpu driver publishes in sysfs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "node/framework/pci.h"

namespace clusterdetect {

struct AmdGpu {
  PciDevice device;
  std::string name;
  std::string firmware;
  std::string hive;  // the id of its group of XGMI peers; empty if it is in none
  std::optional<std::size_t> xgmi_peers;  // those with a direct link
};

struct AmdGpus {
  static constexpr const char* kSubject = "the AMD GPUs";
  static AmdGpus gather(Gatherer& gatherer);
  std::vector<AmdGpu> all;
  std::string driver_version;  // empty for the kernel's own driver
};

struct RasCounts {
  std::uint64_t uncorrectable = 0;
  std::uint64_t deferred = 0;
};

struct BadPages {
  std::size_t retired = 0;
  std::size_t pending = 0;
  std::size_t unretirable = 0;
};

struct AmdRasState {
  std::string address;
  std::map<std::string, RasCounts> blocks;
  Strings unanswered_blocks;
  BadPages pages;
};

// Apart from AmdGpus, because each read asks the GPU's firmware.
struct AmdRas {
  static constexpr const char* kSubject = "the AMD GPUs' error counts";
  static AmdRas gather(Gatherer& gatherer);
  std::vector<AmdRasState> all;  // of the GPUs that have any
};

// The lines "ue: 0", "ce: 0" and "de: 0". Nothing for other text.
std::optional<RasCounts> parse_ras_counts(std::string_view text);
// Lines such as "0x00000001 : 0x00001000 : R".
BadPages parse_bad_pages(std::string_view text);

}  // namespace clusterdetect
