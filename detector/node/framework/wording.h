// Small helpers that put figures and foreign text into findings.
#pragma once

#include <string>

#include "node/framework/verdict.h"
#include "report/lists.h"

namespace clusterdetect {

// "1 port", "2 ports".
std::string counted(std::size_t count, std::string_view noun);
// "64 MiB", "1.5 GiB".
std::string size_text(std::uint64_t bytes);
// "0-3, 7" of sorted numbers.
std::string number_ranges(const Numbers& numbers);
// The distinct items, sorted, for a trait: "16x, 4x".
std::string distinct(Strings items);
// The last 4 KB, from the start of a line.
std::string tail_of(std::string_view output);
// The first line that has a letter in it, cut short.
std::string first_words(std::string_view output);

}  // namespace clusterdetect
