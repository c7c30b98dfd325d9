// The NVIDIA drivers' error reports in the kernel log.
#pragma once

#include <string>
#include <vector>

#include "core/base/text.h"

namespace clusterdetect {

enum class XidSeverity {
  kHarmless,  // a program's own fault, a corrected error, or one that the GPU has recovered from
  kSuspect,
  kNeedsReset,
  kNeedsService,  // no reset of the GPU alone mends it
};

struct XidEvent {
  bool is_switch = false;  // an SXid
  std::string address;     // without the PCI function
  std::uint64_t code = 0;
  XidSeverity severity = XidSeverity::kHarmless;
  std::string message;  // the latest
  std::size_t count = 0;
};

// The lines of a kernel log that `parse_xids` reads.
Strings xid_lines(std::string_view log);

// One event for each device, code and severity.
std::vector<XidEvent> parse_xids(const Strings& lines);

}  // namespace clusterdetect
