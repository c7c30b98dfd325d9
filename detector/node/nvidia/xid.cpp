// Whether the kernel log reports a fault of a GPU or an NVSwitch.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "node/framework/registry.h"
#include "node/nvidia/nvidia_facts.h"
#include "node/nvidia/xid_log.h"

namespace clusterdetect {
namespace {

constexpr std::size_t kLargestKernelLog = std::size_t{64} << 20;

// Each read gives one record. In a tree it is a plain file.
std::optional<std::string> read_kmsg(const Machine& machine) {
  const int descriptor =
      ::open(machine.local_path("/dev/kmsg").c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0) return {};
  std::string log;
  std::array<char, 8192> record{};
  while (log.size() < kLargestKernelLog) {
    const auto size = ::read(descriptor, record.data(), record.size());
    if (size < 0 && errno == EPIPE) continue;  // the kernel has overwritten this record
    if (size <= 0) break;
    log.append(record.data(), static_cast<std::size_t>(size));
  }
  ::close(descriptor);
  // Containers put an empty stand-in there.
  return log.empty() ? std::nullopt : std::optional(log);
}

struct KernelXids {
  static constexpr const char* kSubject = "the kernel log";
  static KernelXids gather(Gatherer& gatherer);
  bool has_gpu = false;
  bool is_readable = false;
  std::vector<XidEvent> events;
};

KernelXids KernelXids::gather(Gatherer& gatherer) {
  if (gatherer.get<GpuPresence>().count == 0) return {};
  Host& host = gatherer.host();
  // dmesg also works where there is no /dev/kmsg.
  const std::string dmesg = host.is_rooted() ? "" : find_tool(host, "dmesg");
  // A first word, then only the drivers' lines, so that a capture holds no more of the log.
  const Fact& lines = host.ask("kernel-xids", [&](const Machine& machine) {
    CommandResult finished;
    if (!dmesg.empty()) finished = run_command({{dmesg}, gatherer.time_left(), kLargestKernelLog});
    const auto log = finished.succeeded() ? std::optional(finished.output) : read_kmsg(machine);
    if (!log) return Fact{};
    Fact fact = {"readable"};
    append(fact, xid_lines(*log));
    return fact;
  });
  return {true, !lines.empty(), parse_xids(lines)};
}

// The log outlasts a reset, and older drivers do not record one.
bool needs_no_recovery(const XidEvent& event, const GpuDetails& details) {
  return std::any_of(details.gpus().begin(), details.gpus().end(), [&](const QueriedGpu& gpu) {
    return starts_with(gpu.address, event.address + ".") && gpu.recovery == RecoveryAction::kNone &&
           !gpu.is_lost;
  });
}

void judge_event(Verdict& verdict, const XidEvent& event, const GpuDetails& details) {
  const std::string text =
      fmt::format("{} {}{}: {}{}", event.is_switch ? "SXid" : "Xid", event.code,
                  event.address.empty() ? "" : " at " + event.address, event.message,
                  event.count > 1 ? fmt::format(" ({} times)", event.count) : "");
  if (event.severity == XidSeverity::kHarmless) {
    verdict.note(text);
  } else if (event.severity == XidSeverity::kSuspect) {
    verdict.warn(text);
  } else if (event.severity == XidSeverity::kNeedsService || event.is_switch) {
    verdict.fail(text, "drain the node and restart it; if the error comes back, call the vendor");
  } else if (needs_no_recovery(event, details)) {
    verdict.warn(text + "; the GPU asks for no reset now");
  } else {
    verdict.fail(text, kResetGpuFix);
  }
}

Verdict judge_xids(const KernelXids& log, const GpuDetails& details) {
  if (!log.has_gpu) return skipped(kNoNvidiaGpu);
  Verdict verdict;
  if (!log.is_readable) return verdict.unseen("reading the kernel log needs root, on the host");
  for (const auto& event : log.events) judge_event(verdict, event, details);
  if (verdict.status() > Status::kPass) return verdict;
  return verdict.pass("the kernel log reports no standing fault of a GPU or an NVSwitch");
}

}  // namespace

Checks xid_checks() {
  return {
      make_check("gpu.xid", "The kernel log has no Xid or SXid that means a hardware fault",
                 "look the code up in NVIDIA's Xid catalog; if it comes back, have the GPU tested",
                 judge_xids)};
}

}  // namespace clusterdetect
