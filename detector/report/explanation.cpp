#include "report/explanation.h"

#include <fmt/format.h>

#include "core/render/summary.h"

namespace clusterdetect {
namespace {

std::string verdict(const Outcome& outcome, const Install& install) {
  if (!install.usable())
    return fmt::format("{}: {}", word_for(install.refusal.reason), install.refusal.detail);
  const std::string what =
      join(split(install.version + "\n" + install.library + "\n" + describe_install(install), "\n"),
           "  ");
  return (outcome.is_chosen(install) ? "chosen: " : "usable, but later in the order: ") + what;
}

}  // namespace

std::string explain_search(const Report& report, const Outcome& outcome, bool colour) {
  std::string text = join(package_lines(report, outcome, colour), "\n") + "\n";
  if (!outcome.attempts.empty()) text += "\nPlaces tried, in order:\n";
  int number = 0;
  for (const auto& attempt : outcome.attempts) {
    const Place& place = attempt.place;
    const std::string& where = place.program_dir.empty() ? place.prefix : place.program_dir;
    text += fmt::format("{:3}. {} ({})", ++number, printable(where), place.origin);
    if (attempt.installs.empty()) {
      text += attempt.repeats  ? ": the same copy as above"
              : attempt.exists ? ": nothing"
                               : ": no such directory";
    }
    for (const auto& install : attempt.installs)
      text += "\n       " + printable(verdict(outcome, install));
    text += "\n";
  }
  return text;
}

}  // namespace clusterdetect
