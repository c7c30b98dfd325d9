#include "node/cluster/host_ranges.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "node/framework/reading.h"

namespace clusterdetect {
namespace {

constexpr const char* kDigits = "0123456789";
constexpr std::size_t kMostDigits = 18;

// By width first, so that 8-10 and 08-10 both come in order.
using Numerals = std::set<std::pair<std::size_t, std::string>>;

std::string padded(std::uint64_t number, std::size_t width) {
  return fmt::format("{:0{}}", number, width);
}

// Joins consecutive numbers into runs. A run keeps the width of its first number: "08-10,12".
std::string fold_numerals(const Numerals& numerals) {
  Strings runs;
  for (auto next = numerals.begin(); next != numerals.end();) {
    const std::string& first = next->second;
    std::string last = first;
    while (++next != numerals.end() &&
           next->second == padded(leading_number(last).value_or(0) + 1, first.size())) {
      last = next->second;
    }
    runs.push_back(first == last ? first : fmt::format("{}-{}", first, last));
  }
  return join(runs, ",");
}

Strings unfold_numerals(std::string_view runs) {
  Strings numerals;
  for (const auto& run : split(runs, ",")) {
    const Strings ends = split(run, "-");
    if (ends.empty() || ends.size() > 2 ||
        std::max(ends[0].size(), ends.back().size()) > kMostDigits)
      return {};
    const auto first = whole_number(ends[0]);
    const auto last = whole_number(ends.back());
    if (!first || !last || *last < *first || *last - *first + numerals.size() >= kMostNodes)
      return {};
    for (auto number = *first; number <= *last; ++number)
      numerals.push_back(padded(number, ends[0].size()));
  }
  return numerals;
}

// One item of a list. It may have several brackets: rack[1-2]n[1-8].
Strings unfold_item(std::string_view item) {
  Strings names = {""};
  while (!item.empty()) {
    const bool is_bracket = item[0] == '[';
    const auto end = item.find(is_bracket ? ']' : '[');
    if (is_bracket && end == std::string_view::npos) return {};
    const Strings endings = is_bracket ? unfold_numerals(item.substr(1, end - 1))
                                       : Strings{std::string(item.substr(0, end))};
    item.remove_prefix(std::min(is_bracket ? end + 1 : end, item.size()));
    if (endings.empty() || names.size() * endings.size() > kMostNodes ||
        names[0].size() + endings[0].size() > 255)
      return {};
    Strings longer;
    for (const auto& name : names) {
      for (const auto& ending : endings) longer.push_back(name + ending);
    }
    names = std::move(longer);
  }
  return names;
}

}  // namespace

// Splits each name around one number, groups the names that agree on both sides of it, and writes
// each group as PREFIX[RUNS]SUFFIX. A name without a number is a group of its own.
std::string fold_hosts(const Strings& names) {
  std::map<std::pair<std::string, std::string>, Numerals> families;  // by what stands around
  for (const auto& name : names) {
    // The number that counts is the last before the domain.
    const auto domain = name.find('.', name.find_first_of(kDigits));
    const auto last = name.find_last_of(kDigits, contains(name, ":") ? std::string::npos : domain);
    const auto first = name.find_last_not_of(kDigits, last) + 1;
    if (last == std::string::npos || last - first >= kMostDigits) {
      families[{name, "\n"}];
    } else {
      families[{name.substr(0, first), name.substr(last + 1)}].emplace(
          last + 1 - first, name.substr(first, last + 1 - first));
    }
  }
  Strings items;
  for (const auto& [around, numerals] : families) {
    const std::string folded = fold_numerals(numerals);
    items.push_back(around.first + (numerals.size() > 1 ? "[" + folded + "]" : folded) +
                    (numerals.empty() ? "" : around.second));
  }
  return join(items, ",");
}

// Splits at the commas and blanks outside brackets, and expands each item.
Strings unfold_hosts(std::string_view list) {
  Strings names;
  bool is_in_bracket = false;
  for (std::size_t start = 0, at = 0; at <= list.size(); ++at) {
    if (at < list.size() && (list[at] == '[' || list[at] == ']')) is_in_bracket = list[at] == '[';
    if (at < list.size() && (is_in_bracket || (list[at] != ',' && list[at] != ' '))) continue;
    const auto item = list.substr(start, at - start);
    start = at + 1;
    if (item.empty()) continue;
    const Strings more = unfold_item(item);
    if (more.empty() || names.size() + more.size() > kMostNodes) return {};
    append(names, more);
  }
  return names;
}

}  // namespace clusterdetect
