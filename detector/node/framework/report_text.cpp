#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "node/framework/report.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

constexpr std::size_t kStatusWidth = 7;

struct CellText {
  std::string operator()(const std::string& text) const {
    return text.empty() ? "-" : printable(text);
  }
  std::string operator()(std::uint64_t number) const { return std::to_string(number); }
  std::string operator()(double amount) const {
    return amount == 0 ? "-" : fmt::format("{:g}", amount);
  }
  std::string operator()(const Numbers& numbers) const { return (*this)(number_ranges(numbers)); }
};

Strings table_lines(const Table& table) {
  if (table.rows.empty()) return {};
  std::vector<Strings> rows = {table.columns};
  for (const auto& cells : table.rows) {
    auto& row = rows.emplace_back();
    for (const auto& cell : cells) row.push_back(std::visit(CellText{}, cell));
  }
  Strings lines(rows.size(), "  ");
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : rows) width = std::max(width, row.at(column).size() + 2);
    if (column + 1 == table.columns.size()) width = 0;
    for (std::size_t i = 0; i < rows.size(); ++i)
      lines[i] += fmt::format("{:{}}", rows[i][column], std::max<std::size_t>(width, 1));
  }
  return lines;
}

std::string status_label(Status status, bool use_colour) {
  static const std::map<Status, const char*> colours = {{Status::kSkip, "2"},
                                                        {Status::kPass, "32"},
                                                        {Status::kWarn, "33"},
                                                        {Status::kError, "1;35"},
                                                        {Status::kFail, "1;31"}};
  const std::string word = is_failure(status) ? upper(status_word(status)) : status_word(status);
  const std::string padding(kStatusWidth - word.size(), ' ');
  if (!use_colour) return word + padding;
  return fmt::format("\x1b[{}m{}\x1b[0m{}", colours.at(status), word, padding);
}

Strings result_lines(const CheckResult& result) {
  Strings lines;
  for (const auto& finding : result.verdict.findings) lines.push_back(finding.text);
  append(lines, table_lines(result.verdict.table));
  for (const auto& fix : result.fixes) lines.push_back("fix: " + fix);
  if (!result.fixes.empty()) lines.push_back("see: " + result.docs);
  return lines;
}

template <class Items>
std::size_t id_width(const Items& items) {
  std::size_t width = 0;
  for (const auto& item : items) width = std::max(width, item.id.size() + 2);
  return width;
}

std::string family_of(const std::string& id) {
  return id.substr(0, id.find('.'));
}

// "rdma, npu, mpi.launch": a family whose checks are all among `ids` goes by its name.
std::string folded_ids(const Strings& ids, const CheckResults& results) {
  Strings names;
  for (const auto& id : ids) {
    const bool is_whole = std::all_of(results.begin(), results.end(), [&](const auto& result) {
      return family_of(result.id) != family_of(id) || has(ids, result.id);
    });
    add_once(names, is_whole ? family_of(id) + ".*" : id);
  }
  return join(names, ", ");
}

}  // namespace

std::string checks_text(const CheckReport& report, TextStyle style) {
  CheckResults shown;
  Strings folded;
  std::map<Status, int, std::greater<>> counts;
  for (const auto& result : report.results) ++counts[result.status];
  const bool folds =
      !style.shows_all && counts.count(Status::kSkip) > 0 && counts[Status::kSkip] > 1;
  for (const auto& result : report.results) {
    if (folds && result.status == Status::kSkip && !result.verdict.is_unseen) {
      folded.push_back(result.id);
    } else {
      shown.push_back(result);
    }
  }
  std::stable_sort(shown.begin(), shown.end(),
                   [](const auto& a, const auto& b) { return a.status > b.status; });

  std::string text = report.title + (report.host.empty() ? "" : " on " + report.host) + "\n";
  const std::size_t width = id_width(shown);
  const std::string next_line = "\n" + std::string(kStatusWidth + width, ' ');
  for (const auto& result : shown) {
    text += fmt::format("{}{:{}}{}\n", status_label(result.status, style.uses_colour), result.id,
                        width, join(result_lines(result), next_line));
  }
  if (!folded.empty()) {
    text += fmt::format("{}{} (--all says why)\n", status_label(Status::kSkip, style.uses_colour),
                        folded_ids(folded, report.results));
  }
  Strings totals;
  for (const auto& [status, count] : counts) {
    totals.push_back(fmt::format("{} {}", count, status_word(status)));
  }
  return text +
         fmt::format("{}: {}\n", counted(report.results.size(), "check"), join(totals, ", "));
}

std::string check_list_text(const Checks& checks) {
  const std::size_t width = id_width(checks);
  std::string text;
  for (const auto& check : checks) {
    text += fmt::format("{:{}}{}\n", check.id, width, check.description);
  }
  return text;
}

}  // namespace clusterdetect
