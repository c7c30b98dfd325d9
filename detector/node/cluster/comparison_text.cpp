#include <fmt/format.h>

#include <algorithm>

#include "node/cluster/comparison_report.h"
#include "node/cluster/host_ranges.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

class ComparisonFormatter {
 public:
  ComparisonFormatter(const Comparison& comparison, bool shows_all)
      : comparison_(comparison), shows_all_(shows_all) {}

  std::string text() {
    const Comparison& c = comparison_;
    if (c.groups.size() > 1) {
      section(fmt::format("{} in {} groups:", counted(c.nodes.size(), "node"), c.groups.size()),
              c.groups, 3, [&](const NodeSet& group) {
                return fmt::format("{}: {}", counted(group.size(), "node"), hosts(c.names(group)));
              });
    } else if (c.groups.empty()) {
      text_ += "No node reported.\n";
    } else {
      text_ += fmt::format("{}{}: {}\n", counted(c.nodes.size(), "node"),
                           c.nodes.size() > 1 ? ", all alike" : "", hosts(c.names(c.groups[0])));
    }
    section("Differences:", untold_differences(), c.warnings.empty() ? 8 : 4,
            [&](const Difference* one) { return difference(*one); });
    section("Failed checks:", c.failures, 3, [&](const auto& one) { return flagged(one); });
    section("Warnings:", c.warnings, c.failures.empty() ? 3 : 1,
            [&](const auto& one) { return flagged(one); });
    section("Lost:", lost_by_cause(), 3,
            [&](const auto& one) { return fmt::format("{}: {}", hosts(one.second), one.first); });
    section("The launcher said:", c.launcher_output, c.launcher_output.size(),
            [](const std::string& line) { return line; });
    if (c.is_clean()) text_ += "No check failed.\n";
    if (has_cut_) text_ += "--all or --json shows the rest.\n";
    return text_;
  }

 private:
  template <class Items, class Line>
  void section(const std::string& heading, const Items& items, std::size_t most, Line line) {
    if (items.empty()) return;
    text_ += heading + "\n";
    std::size_t shown = 0;
    for (const auto& item : items) {
      if (!shows_all_ && shown == most) break;
      text_ += "  " + line(item) + "\n";
      ++shown;
    }
    if (shown < items.size()) text_ += fmt::format("  and {} more\n", items.size() - shown);
    has_cut_ |= shown < items.size();
  }

  std::string hosts(const Strings& names) {
    constexpr std::size_t kWidth = 48;
    std::string folded = fold_hosts(names);
    const auto comma = folded.rfind(',', kWidth);
    if (shows_all_ || folded.size() <= kWidth || comma == std::string::npos) return folded;
    has_cut_ = true;
    folded.resize(comma + 1);
    const bool is_open = std::count(folded.begin(), folded.end(), '[') >
                         std::count(folded.begin(), folded.end(), ']');
    return fmt::format("{}...{} ({})", folded, is_open ? "]" : "", names.size());
  }

  // "63 nodes: NCCL 2.21.5; gpu17: 2.19.3"
  std::string difference(const Difference& one) {
    constexpr std::size_t kMostVariants = 3;
    const auto& variants = one.variants;
    const std::size_t shown =
        shows_all_ ? variants.size() : std::min(variants.size(), kMostVariants);
    Strings parts;
    for (std::size_t i = 0; i < shown; ++i) {
      const NodeSet& nodes = variants[i].nodes;
      const bool is_majority = i == 0 && nodes.size() > variants[1].nodes.size();
      parts.push_back(fmt::format(
          "{}: {}{}", is_majority ? counted(nodes.size(), "node") : hosts(comparison_.names(nodes)),
          i == 0 ? printable(one.subject) + " " : "", printable(variants[i].value)));
    }
    if (shown < variants.size()) parts.push_back(counted(variants.size() - shown, "more value"));
    has_cut_ |= shown < variants.size();
    return join(parts, "; ");
  }

  std::string flagged(const FlaggedNodes& one) {
    const Strings names = comparison_.names(one.nodes);
    const Strings fixes = split(one.check.fix, "\n");
    return fmt::format(
        "{}: {} {}: {}{}{}", hosts(names), printable(one.check.id), status_word(one.check.status),
        names.size() > 1 ? "as on " + names[0] + ", " : "", printable(one.check.finding),
        fixes.empty() ? "" : "\n    fix: " + printable(fixes[0]));
  }

  // That a check fails or warns here and passes elsewhere is told in its own section.
  [[nodiscard]] std::vector<const Difference*> untold_differences() const {
    std::vector<const Difference*> untold;
    for (const auto& one : comparison_.differences) {
      const auto is_in = [&](const std::vector<FlaggedNodes>& all) {
        return std::any_of(all.begin(), all.end(),
                           [&](auto& told) { return told.check.id == one.subject; });
      };
      if (one.variants.size() > 2 ||
          (!is_in(comparison_.failures) && !is_in(comparison_.warnings))) {
        untold.push_back(&one);
      }
    }
    return untold;
  }

  [[nodiscard]] std::map<std::string, Strings> lost_by_cause() const {
    std::map<std::string, Strings> by_cause;
    for (const auto& node : comparison_.lost) by_cause[node.why].push_back(node.name);
    return by_cause;
  }

  const Comparison& comparison_;
  bool shows_all_;
  bool has_cut_ = false;
  std::string text_;
};

}  // namespace

std::string comparison_text(const Comparison& comparison, bool shows_all) {
  return ComparisonFormatter(comparison, shows_all).text();
}

}  // namespace clusterdetect
