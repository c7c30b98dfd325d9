#include "build/audit/audit_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/path.h"
#include "report/json.h"
#include "report/lists.h"

namespace clusterdetect {
namespace {

// In the order of Stage and of TreeKind.
constexpr std::array kStageWords = {"compiled", "linked", "loaded"};
constexpr std::array kTreeWords = {"ninja", "cmake-makefiles", "detect-run", "binaries"};

std::string users_text(const Strings& users) {
  Strings names;
  for (const auto& user : users) add_once(names, name_of(user));
  return some_of(names, names.size() == 3 ? 3 : 2);
}

}  // namespace

std::string audit_text(const Audit& audit) {
  Strings lines;
  for (const auto& finding : audit.findings) {
    lines.push_back(
        fmt::format("{}, used by {}", finding.package->name, users_text(finding.users)));
    for (const auto& use : finding.uses) {
      lines.push_back(fmt::format("  {:9}{:9} {}",
                                  kStageWords.at(static_cast<std::size_t>(use.stage)),
                                  use.is_found ? use.version : "not found", use.path) +
                      (use.cause.empty() ? "" : " (" + use.cause + ")"));
    }
    if (!finding.problem.empty())
      append(lines, {"  error: " + finding.problem, "  fix: " + finding.fix});
  }
  if (lines.empty())
    lines.push_back(audit.directory + " links none of the packages that ClusterDetect knows.");
  if (audit.kind == TreeKind::kBinaries)
    lines.emplace_back(
        "Only binaries were read, since there is no build tree that would show the headers.");
  for (auto& line : lines) line = printable(line) + "\n";
  return join(lines, "");
}

std::string audit_json(const Audit& audit) {
  using Json = nlohmann::ordered_json;
  Json packages = Json::object();
  for (const auto& finding : audit.findings) {
    Json entry = {{"users", finding.users}};
    for (const char* stage : kStageWords) entry[stage] = Json::array();
    for (const auto& use : finding.uses) {
      entry[kStageWords.at(static_cast<std::size_t>(use.stage))].push_back(
          {{"path", use.path},
           {"found", use.is_found},
           {"version", text_or_null(use.version)},
           {"cause", text_or_null(use.cause)}});
    }
    entry["problem"] = text_or_null(finding.problem);
    entry["fix"] = text_or_null(finding.fix);
    packages[finding.package->key()].push_back(entry);
  }
  return dump_json({{"schema", 1},
                    {"directory", audit.directory},
                    {"read_from", kTreeWords.at(static_cast<std::size_t>(audit.kind))},
                    {"ok", !audit.has_problem()},
                    {"packages", packages}});
}

Strings short_audit_lines(const std::vector<AuditFinding>& findings) {
  struct Copy {
    std::string identity;  // the same however its directory is spelled
    std::string text;
    Strings users;
  };
  std::vector<Copy> copies;
  Strings problems;
  for (const auto& finding : findings) {
    const std::string& name = finding.package->name;
    for (const auto& use : finding.uses) {
      if (use.stage != Stage::kLinked || !use.is_found) continue;
      const Copy copy = {
          name + use.home, fmt::format("{:8} {:8} {}", name, use.version, parent_of(use.path)), {}};
      auto known = std::find_if(copies.begin(), copies.end(), [&copy](const Copy& other) {
        return other.identity == copy.identity;
      });
      if (known == copies.end()) known = copies.insert(known, copy);
      append(known->users, finding.users);
    }
    if (finding.problem.empty() || !finding.uses[0].is_found) continue;
    add_once(problems,
             fmt::format("warning: {} of {}: {}\nfix: {}", name, users_text(finding.users),
                         printable(finding.problem), printable(finding.fix)));
  }
  Strings lines;
  for (const auto& copy : copies)
    lines.push_back(printable(fmt::format("{}  linked by {}", copy.text, users_text(copy.users))));
  append(lines, problems);
  return lines;
}

}  // namespace clusterdetect
