#include "core/render/summary.h"

#include <algorithm>

namespace clusterdetect {
namespace {

std::string padded(const std::string& text, std::size_t width) {
  return text + std::string(text.size() < width ? width - text.size() : 1, ' ');
}

std::string describe_origin(const Outcome& outcome) {
  const std::string& origin = outcome.chosen->origin;
  if (!outcome.pinned_by) return origin;
  if (*outcome.pinned_by == Owner::kUser) return "pinned by " + origin;
  return *outcome.pinned_by == Owner::kProject ? "the project's " + origin : "kept from " + origin;
}

}  // namespace

std::string summary_heading(const Report& report) {
  Strings parts;
  if (!report.virtualenv.empty()) parts.push_back("virtualenv " + report.virtualenv);
  if (!report.conda_prefix.empty()) parts.push_back("conda environment " + report.conda_prefix);
  if (parts.empty()) parts.emplace_back("no conda environment or virtualenv");
  if (report.toolchain.is_cross) parts.push_back("target " + report.toolchain.architecture);
  if (!report.toolchain.sysroot.empty()) parts.push_back("sysroot " + report.toolchain.sysroot);
  if (!report.profile.empty()) parts.push_back("profile " + report.profile);
  return printable("ClusterDetect: " + join(parts, ", "));
}

Strings package_lines(const Report& report, const Outcome& outcome, bool colour) {
  Strings lines;
  constexpr std::size_t kColumn = 9;
  const auto add_row = [&](const std::string& status, const char* paint, const std::string& text) {
    const std::string cell = padded(status, kColumn);
    lines.push_back("  " + padded(outcome.package->name, kColumn) +
                    (colour ? paint + cell + "\033[0m" : cell) + printable(text));
  };
  const auto add_detail = [&lines](const std::string& text) {
    lines.push_back(std::string(2 + 2 * kColumn, ' ') + printable(text));
  };
  if (outcome.chosen) {
    const Install& install = *outcome.chosen;
    const std::string more = describe_install(install);
    add_row(
        install.version.empty() ? "yes" : install.version, "\033[32m",
        install.prefix + " (" + describe_origin(outcome) + ")" + (more.empty() ? "" : "  " + more));
    for (const auto& note : install.notes) add_detail(note);
    // A copy that was passed over may be the one that the user expected.
    for (const Install* other : outcome.candidates()) {
      if (other->usable()) break;
      if (other->tier > Tier::kHint && other->prefix != install.prefix &&
          other->refusal.reason != Reason::kRuntimeOnly &&
          other->refusal.reason != Reason::kUnreadable) {
        add_detail("passed over: " + other->refusal.detail);
        break;
      }
    }
  } else if (outcome.refusal.reason == Reason::kDisabled) {
    add_row("off", "\033[2m", outcome.refusal.detail);
  } else {
    add_row("no", "\033[31m", outcome.refusal.detail);
    add_detail("fix: " + outcome.refusal.fix);
  }
  for (const auto& note : outcome.notes) add_detail(note);
  if (outcome.package->name == "IBVerbs" && !report.verbs_devices.empty()) {
    add_detail("devices: " + join(report.verbs_devices, ", "));
  }
  return lines;
}

std::string describe_install(const Install& install) {
  Strings parts;
  add_once(parts, install.vendor);
  if (install.is_static) parts.emplace_back("static");
  Strings features;
  for (const auto& feature : install.features) {
    if (feature != "static" && feature != "shared") features.push_back(feature);
  }
  add_once(parts, join(features, ", "));
  if (install.details.count("cuda") > 0) parts.push_back("for CUDA " + install.details.at("cuda"));
  return join(parts, "; ");
}

std::string explain_refusal(const Outcome& outcome, const Refusal& refusal) {
  constexpr std::size_t kMostLines = 8;
  Strings lines = {refusal.detail + " (" + word_for(refusal.reason) + ")"};
  for (const Install* other : outcome.candidates()) {
    if (other->usable() || contains(refusal.detail, other->refusal.detail) ||
        lines.size() == kMostLines)
      continue;
    lines.push_back("also rejected: " + other->refusal.detail + " (" +
                    word_for(other->refusal.reason) + ")");
  }
  if (!refusal.fix.empty()) lines.push_back("fix: " + refusal.fix);
  return join(lines, "\n");
}

Strings closing_lines(const Report& report) {
  Strings lines;
  if (!report.switches_summary.empty()) lines.push_back("  " + printable(report.switches_summary));
  for (const auto& note : report.notes) lines.push_back("  " + printable(note));
  return lines;
}

std::string remembered_line(const Strings& names) {
  return "  remembered from the last configure: " + join(names, ", ") +
         " (-DClusterDetect_REFRESH=ON forgets)";
}

Strings summary_lines(const Report& report, bool colour) {
  Strings lines = {summary_heading(report)};
  for (const auto& outcome : report.outcomes) append(lines, package_lines(report, outcome, colour));
  append(lines, closing_lines(report));
  return lines;
}

}  // namespace clusterdetect
