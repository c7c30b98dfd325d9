#include "node/nvidia/xid_log.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <set>

#include "node/framework/reading.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

constexpr std::string_view kXidMark = "Xid (";
constexpr std::string_view kOffTheBus = "fallen off the bus";
constexpr std::string_view kDriverLoads = "NVRM: loading NVIDIA";
constexpr std::uint64_t kXidOffTheBus = 79;
constexpr std::uint64_t kXidRemapFailure = 64;
constexpr std::uint64_t kXidRecoveryAction = 154;

// "GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)"
bool ends_recovery(const XidEvent& event) {
  return !event.is_switch && event.code == kXidRecoveryAction && contains(event.message, "to 0x0 ");
}

// After NVIDIA's Xid catalog. Most other codes call for a restart of the program, or for nothing.
XidSeverity xid_severity(const XidEvent& event) {
  static const std::set<std::uint64_t> resets = {46,  48,  62,  74,  95,  110, 119, 120, 136, 140,
                                                 143, 151, 155, 156, 158, 167, 168, 169, 171, 172};
  static const std::set<std::uint64_t> suspects = {54,  63,  78,  92,  94,  109, 142,
                                                   157, 159, 160, 161, 163, 165};
  const std::uint64_t code = event.code;
  const bool is_nvlink5 = code >= 144 && code <= 150;
  if (event.is_switch || is_nvlink5) {
    const bool is_fatal = has(split(event.message, " ,"), "Fatal");
    return is_fatal ? XidSeverity::kNeedsReset : XidSeverity::kHarmless;
  }
  if (code == kXidOffTheBus || code == kXidRemapFailure) return XidSeverity::kNeedsService;
  if (resets.count(code) > 0 || (code == kXidRecoveryAction && !ends_recovery(event))) {
    return XidSeverity::kNeedsReset;
  }
  return suspects.count(code) > 0 ? XidSeverity::kSuspect : XidSeverity::kHarmless;
}

std::string without_function(std::string_view address) {
  if (starts_with(address, "PCI:")) address.remove_prefix(4);
  return lower(printable(address.substr(0, std::min<std::size_t>(address.find('.'), 32))));
}

// "NVRM: Xid (PCI:0000:9b:00): 119, pid=7, name=python, Timeout after 6s ..."
// "nvidia-nvswitch3: SXid (PCI:0000:05:00.0): 12028, Non-fatal, Link 32 ..."
std::optional<XidEvent> parse_marked_line(std::string_view line, std::size_t mark) {
  const auto rest = line.substr(mark + kXidMark.size());
  const auto close = rest.find("): ");
  if (close == std::string_view::npos) return {};
  const auto code = leading_number(rest.substr(close + 3));
  if (!code) return {};
  Strings parts = split(rest.substr(close + 3, 300), ",");
  const auto is_about_the_program = [](const std::string& part) {
    return starts_with(part, "pid=") || starts_with(part, "name=");
  };
  parts.erase(parts.begin());
  parts.erase(std::remove_if(parts.begin(), parts.end(), is_about_the_program), parts.end());
  XidEvent event;
  event.is_switch = mark > 0 && line[mark - 1] == 'S';
  event.address = without_function(rest.substr(0, close));
  event.code = *code;
  event.message = printable(join(parts, ", ").substr(0, 120));
  return event;
}

std::optional<XidEvent> parse_xid_line(std::string_view line) {
  const auto mark = line.find(kXidMark);
  if (mark != std::string_view::npos) return parse_marked_line(line, mark);
  if (!contains(line, kOffTheBus)) return {};
  // The driver also says so without a code.
  XidEvent event;
  event.code = kXidOffTheBus;
  event.message = "GPU has fallen off the bus";
  for (const auto& word : split(line.substr(std::min(line.find("NVRM"), line.size())), " \\")) {
    if (event.address.empty() && split(word, ":.").size() == 4)
      event.address = without_function(word);
  }
  return event;
}

// Marks the earlier events of one GPU, or of all, as over.
void mark_recovered(std::vector<XidEvent>& events, const std::optional<std::string>& address) {
  for (auto& event : events) {
    const bool is_mended = event.severity != XidSeverity::kNeedsService && !event.is_switch;
    if (is_mended && address.value_or(event.address) == event.address) {
      event.severity = XidSeverity::kHarmless;
    }
  }
}

}  // namespace

Strings xid_lines(std::string_view log) {
  // A faulty program can flood the log. The lines that are left out are the oldest.
  constexpr std::size_t kMostLines = 100'000;
  std::deque<std::string> lines;
  for (const auto& line : split(log, "\n")) {
    const bool is_wanted =
        contains(line, kXidMark) || contains(line, kOffTheBus) || contains(line, kDriverLoads);
    if (is_wanted && contains_any(line, {"NVRM", "SXid"})) lines.push_back(line.substr(0, 400));
    if (lines.size() > kMostLines) lines.pop_front();
  }
  return {lines.begin(), lines.end()};
}

// Goes through the log in order. A reload of the driver, or the end of a recovery action, makes the
// earlier events harmless; so a fault that comes back afterwards counts as a new event.
std::vector<XidEvent> parse_xids(const Strings& lines) {
  std::vector<XidEvent> events;
  for (const auto& line : lines) {
    if (contains(line, kDriverLoads)) mark_recovered(events, {});
    auto event = parse_xid_line(line);
    if (!event) continue;
    if (ends_recovery(*event)) mark_recovered(events, event->address);
    event->severity = xid_severity(*event);
    auto known = std::find_if(events.begin(), events.end(), [&](const XidEvent& other) {
      return other.code == event->code && other.severity == event->severity &&
             other.address == event->address;
    });
    if (known == events.end()) known = events.insert(known, *event);
    known->message = event->message;
    ++known->count;
  }
  return events;
}

}  // namespace clusterdetect
