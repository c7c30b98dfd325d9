#include "build/lookups/elements.h"

#include <optional>

#include "core/search/pkg_config.h"

namespace clusterdetect {
namespace {

// The first of these characters from `start` on that is not in a nested expression.
std::size_t find_outside(const std::string& text, std::string_view wanted, std::size_t start) {
  int depth = 0;
  for (std::size_t i = start; i < text.size(); ++i) {
    if (depth == 0 && wanted.find(text[i]) != std::string_view::npos) return i;
    if (text.compare(i, 2, "$<") == 0) ++depth;
    if (text[i] == '>' && depth > 0) --depth;
  }
  return text.size();
}

// Nothing if the condition depends on the configuration, the language or the like.
std::optional<bool> constant_of(const std::string& condition) {
  if (condition == "0" || condition == "1") return condition == "1";
  const auto argument = [&condition](std::size_t start) {
    return condition.substr(start, condition.size() - start - 1);
  };
  if (starts_with(condition, "$<NOT:")) {
    const auto inner = constant_of(argument(6));
    return inner ? std::optional(!*inner) : inner;
  }
  if (!starts_with(condition, "$<BOOL:") || contains(argument(7), "$<")) return {};
  const std::string value = upper(argument(7));
  return !has({"", "0", "OFF", "NO", "FALSE", "N", "IGNORE"}, value) &&
         !ends_with(value, "NOTFOUND");
}

// A list inside an expression is cut into several elements, so the brackets need not be balanced.
void add_values(const std::string& element, std::size_t start, std::size_t end,
                std::vector<ElementValue>& values) {
  if (element.compare(start, 2, "$<") != 0) {
    while (end > start && element[end - 1] == '>') --end;
    values.push_back({start, element.substr(start, end - start)});
    return;
  }
  const std::size_t colon = find_outside(element, ":>", start + 2);
  if (colon >= end || element[colon] != ':') return;
  const std::string head = element.substr(start + 2, colon - start - 2);
  const std::size_t close = std::min(end, find_outside(element, ">", colon + 1));
  const std::size_t comma = std::min(close, find_outside(element, ",", colon + 1));
  if (head == "IF" && comma < close) {
    const auto condition = constant_of(element.substr(colon + 1, comma - colon - 1));
    const std::size_t second = std::min(close, find_outside(element, ",", comma + 1));
    if (condition.value_or(true)) add_values(element, comma + 1, second, values);
    if (!condition.value_or(false) && second < close)
      add_values(element, second + 1, close, values);
  } else if ((head == "LINK_LIBRARY" || head == "LINK_GROUP") && comma < close) {
    add_values(element, comma + 1, close, values);
  } else if (constant_of(head).value_or(true)) {
    add_values(element, colon + 1, close, values);
  }
}

}  // namespace

std::vector<ElementValue> values_of(const std::string& element) {
  std::vector<ElementValue> values;
  add_values(element, 0, element.size(), values);
  return values;
}

Strings flag_words(const Strings& elements) {
  Strings words;
  for (const auto& element : elements) {
    for (const auto& value : values_of(element)) {
      const bool is_for_shell = starts_with(value.text, "SHELL:");
      const std::string text(trim(value.text.substr(is_for_shell ? 6 : 0)));
      const bool is_several = is_for_shell || (starts_with(text, "-") && contains(text, " -")) ||
                              starts_with(text, "-l ") || starts_with(text, "-L ");
      append(words, is_several ? shell_words(text) : Strings{text});
    }
  }
  return words;
}

Strings linker_words(const Strings& words) {
  Strings result;
  for (const auto& word : words) {
    const std::size_t start = starts_with(word, "-Wl,") ? 4 : starts_with(word, "LINKER:") ? 7 : 0;
    for (const auto& part : start > 0 ? split(word.substr(start), ",") : Strings{word}) {
      if (!result.empty() && (result.back() == "-l" || result.back() == "-L")) {
        result.back() += part;
      } else if (start == 0 || starts_with(part, "/") ||
                 has({"-l", "-L", "-B"}, part.substr(0, 2))) {
        result.push_back(part);
      }
    }
  }
  return result;
}

std::string in_generator_expression(const std::string& text) {
  return replace_all(replace_all(text, ">", "$<ANGLE-R>"), ",", "$<COMMA>");
}

}  // namespace clusterdetect
