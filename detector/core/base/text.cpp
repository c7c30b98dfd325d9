#include "core/base/text.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace clusterdetect {
namespace {

// The size of the UTF-8 character that starts the text; 0 if it is invalid or a control character.
std::size_t printable_character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead != 0x7f ? 1 : 0;
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc0 || lead > 0xf4 || text.size() < size) return 0;
  std::uint32_t code = lead & (0x7fU >> size);
  for (const char c : text.substr(1, size - 1)) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte & 0xc0U) != 0x80) return 0;
    code = code << 6U | (byte & 0x3fU);
  }
  // A lower code has a shorter spelling, or is one of the C1 controls.
  const std::uint32_t lowest = size == 4 ? 0x10000 : size == 3 ? 0x800 : 0xa0;
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= lowest && code <= 0x10ffff && !is_surrogate ? size : 0;
}

}  // namespace

bool starts_with(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

bool ends_with(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool has(const Strings& items, std::string_view item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const auto first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return result;
}

std::string replace_all(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

Strings split(std::string_view text, std::string_view separators) {
  Strings pieces;
  while (!text.empty()) {
    const auto end =
        separators.size() == 1 ? text.find(separators[0]) : text.find_first_of(separators);
    const auto piece = trim(text.substr(0, end));
    if (!piece.empty()) pieces.emplace_back(piece);
    if (end == std::string_view::npos) break;
    text.remove_prefix(end + 1);
  }
  return pieces;
}

Strings shell_words(std::string_view text) {
  const auto is_special = [](char c) {
    return c == '\\' || c == '"' || c == '\'' || (c >= '\t' && c <= '\r');
  };
  if (std::none_of(text.begin(), text.end(), is_special)) return split(text, " ");
  Strings words(1);
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && quote != '\'' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote != 0 || std::isspace(static_cast<unsigned char>(c)) == 0) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string join(const Strings& items, std::string_view separator) {
  std::string text;
  for (const auto& item : items) {
    if (&item != items.data()) text += separator;
    text += item;
  }
  return text;
}

void append(Strings& items, const Strings& more) {
  items.insert(items.end(), more.begin(), more.end());
}

void add_once(Strings& items, const std::string& item) {
  if (!item.empty() && !has(items, item)) items.push_back(item);
}

// By the edit distance, in which a swap of two neighbours is one edit.
std::string suggestion_for(std::string_view typed, const Strings& known) {
  const std::string a = lower(typed.substr(0, 64));
  std::size_t fewest = a.size() < 6 ? 2 : 3;
  std::string closest;
  for (const auto& word : known) {
    const std::string b = lower(word);
    std::vector<std::vector<std::size_t>> edits(a.size() + 1,
                                                std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
      for (std::size_t j = 0; j <= b.size(); ++j) {
        std::size_t& here = edits[i][j] = i + j;
        if (i == 0 || j == 0) continue;
        here = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1,
                         edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
        if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
          here = std::min(here, edits[i - 2][j - 2] + 1);
      }
    }
    if (edits.back().back() >= fewest) continue;
    fewest = edits.back().back();
    closest = word;
  }
  return closest.empty() ? "" : "; did you mean '" + closest + "'?";
}

std::string with_backslashes(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string so_suffix_of(const std::string& name) {
  const auto at = name.find(".so.");
  return at == std::string::npos ? "" : name.substr(at + 4);
}

std::optional<std::uint64_t> leading_number(std::string_view text) {
  std::uint64_t number = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc()) return {};
  return number;
}

std::string leading_version(std::string_view text) {
  std::size_t end = 0;
  while (end < text.size() &&
         (is_digit(text[end]) ||
          (end > 0 && text[end] == '.' && end + 1 < text.size() && is_digit(text[end + 1])))) {
    ++end;
  }
  return std::string(text.substr(0, end));
}

std::string major_of(std::string_view version) {
  return std::string(version.substr(0, version.find('.')));
}

int compare_versions(std::string_view a, std::string_view b) {
  const auto take_part = [](std::string_view& version) {
    const auto number = leading_number(version).value_or(0);
    const auto dot = version.find('.');
    version.remove_prefix(dot == std::string_view::npos ? version.size() : dot + 1);
    return number;
  };
  while (!a.empty() || !b.empty()) {
    const auto left = take_part(a);
    const auto right = take_part(b);
    if (left != right) return left < right ? -1 : 1;
  }
  return 0;
}

std::string without_escapes(std::string_view terminal_text) {
  std::string text;
  for (std::size_t i = 0; i < terminal_text.size(); ++i) {
    if (terminal_text.substr(i, 2) == "\x1b[") {
      i = std::min(terminal_text.find_first_not_of("0123456789;?", i + 2), terminal_text.size());
    } else {
      text += terminal_text[i];
    }
  }
  return text;
}

std::string printable(std::string_view text, std::size_t longest) {
  const std::string plain = without_escapes(text.substr(0, longest));
  std::string line;
  for (std::string_view rest = plain; !rest.empty();) {
    const std::size_t size = printable_character_size(rest);
    const bool is_blank = rest[0] == '\t' || rest[0] == '\n' || rest[0] == '\r';
    line += size > 0 ? rest.substr(0, size) : is_blank ? " " : "?";
    rest.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return text.size() > longest ? line + "..." : line;
}

std::string short_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325U;  // FNV-1a
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3U;
  hash ^= hash >> 32U;
  std::string digits;
  for (; digits.size() < 10; hash >>= 4U) digits += "0123456789abcdef"[hash & 15U];
  return digits;
}

std::string percent_encode(std::string_view bytes, std::string_view also) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string text;
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte >= ' ' && byte <= '~') || c == '\n' || c == '\t';
    if (plain && c != '%' && also.find(c) == std::string_view::npos) {
      text += c;
    } else {
      text += {'%', kHex[byte / 16], kHex[byte % 16]};
    }
  }
  return text;
}

std::string percent_decode(std::string_view text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 1] + 2, byte, 16).ptr == &text[i + 1] + 2) {
      bytes += static_cast<char>(byte);
      i += 2;
    } else {
      bytes += text[i];
    }
  }
  return bytes;
}

}  // namespace clusterdetect
