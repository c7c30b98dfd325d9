#include "node/framework/wording.h"

#include <fmt/format.h>

#include <algorithm>

namespace clusterdetect {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string size_text(std::uint64_t bytes) {
  auto amount = static_cast<double>(bytes);
  for (const char* unit : {"bytes", "KiB", "MiB", "GiB"}) {
    if (amount < 1024) return fmt::format("{:.4g} {}", amount, unit);
    amount /= 1024;
  }
  return fmt::format("{:.1f} TiB", amount);
}

std::string number_ranges(const Numbers& numbers) {
  Strings ranges;
  for (std::size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
    while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
    if (last == first + 1) last = first;  // two numbers read better apart
    ranges.push_back(last == first ? std::to_string(numbers[first])
                                   : fmt::format("{}-{}", numbers[first], numbers[last]));
  }
  return join(ranges, ", ");
}

std::string distinct(Strings items) {
  std::sort(items.begin(), items.end());
  Strings kept;
  for (const auto& item : items) add_once(kept, item);
  return some_of(kept, 4);
}

std::string tail_of(std::string_view output) {
  constexpr std::size_t kTail = 4096;
  if (output.size() > kTail) {
    output.remove_prefix(output.size() - kTail);
    const auto line_end = output.find('\n');
    if (line_end < output.size() - 1) output.remove_prefix(line_end + 1);
  }
  return std::string(output);
}

std::string first_words(std::string_view output) {
  for (const auto& line : split(output.substr(0, 4096), "\n")) {
    if (lower(line) != upper(line)) return line.substr(0, 200);
  }
  return {};
}

}  // namespace clusterdetect
