#include "core/model/description.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/search/inputs.h"

namespace clusterdetect {
namespace {

// Windows editors save "Unicode" as UTF-16 with a byte-order mark.
std::string from_utf16(const std::string& bytes) {
  const std::size_t high = bytes[0] == '\xFE' ? 0 : 1;
  std::string text;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    const unsigned unit = static_cast<unsigned char>(bytes[i + high]) * 256U +
                          static_cast<unsigned char>(bytes[i + 1 - high]);
    if (unit >= 0x800) text += static_cast<char>(0xE0 + unit / 4096);
    if (unit >= 0x80)
      text += static_cast<char>(unit >= 0x800 ? 0x80 + unit / 64 % 64 : 0xC0 + unit / 64);
    text += static_cast<char>(unit >= 0x80 ? 0x80 + unit % 64 : unit);
  }
  return text;
}

std::string plain_text(std::string text) {
  if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF")) text = from_utf16(text);
  if (starts_with(text, "\xEF\xBB\xBF")) text.erase(0, 3);
  text = replace_all(replace_all(std::move(text), "\r\n", "\n"), "\r", "\n");
  return replace_all(replace_all(std::move(text), "\xC2\xA0", " "), "\t", " ");
}

// Root-Hints, root_hints and RootHints are one key. This is the FNV-1a hash of what they share.
std::uint64_t code_of(std::string_view key) {
  std::uint64_t code = 14695981039346656037U;
  for (const char c : key) {
    if (c == '-' || c == '_' || c == ' ') continue;
    code = (code ^ static_cast<unsigned char>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c)) *
           1099511628211U;
  }
  return code;
}

bool is_spelt_as(const std::string& word, Spelling spelling) {
  const std::string_view marks = spelling == Spelling::kName      ? "_-"
                                 : spelling == Spelling::kWord    ? "_-.+"
                                 : spelling == Spelling::kPattern ? "_-.+/*?[]"
                                                                  : "_-.+=:";
  return spelling == Spelling::kPath || std::all_of(word.begin(), word.end(), [marks](char c) {
           return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
                  marks.find(c) != std::string_view::npos;
         });
}

}  // namespace

Description::Description(const DescriptionFile& file) : path_(file.path) {
  const auto plain =
      std::make_shared<const DescriptionFile>(DescriptionFile{file.path, plain_text(file.text)});
  const std::string_view text = plain->text;
  std::size_t number = 0;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    std::string_view line = text.substr(start, end - start);
    start = end + 1;
    ++number;
    line = trim(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const auto colon = line.find(':');
    const std::string_view key = trim(line.substr(0, colon));
    lines_.push_back({plain, number, key, trim(line.substr(colon + 1)), code_of(key)});
    const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' '; };
    if (colon == std::string_view::npos || std::any_of(line.begin(), line.end(), is_control))
      throw InputError(lines_.back().place() + ": cannot read '" + printable(line, 60) +
                       "'; write it as Key: value");
  }
  const std::string format = word("Format", Spelling::kWord);
  if (!format.empty() && format != "1")
    fail("Format", "this release of ClusterDetect reads format 1, not " + format);
}

void Description::amend(const Description& base) {
  std::set<std::uint64_t> own;
  for (const auto& line : lines_) own.insert(line.code);
  for (const auto& line : base.lines_) {
    if (own.count(line.code) == 0) lines_.push_back(line);
  }
}

void Description::take(std::string_view key, const std::function<void(const Line&)>& read) {
  const std::uint64_t code = code_of(key);
  for (auto& line : lines_) {
    if (line.code != code) continue;
    line.is_known = true;
    read(line);
  }
}

void Description::add_words(const Line& line, std::string_view key, Spelling spelling,
                            Strings& words) {
  for (auto& item : shell_words(replace_all(std::string(line.value), ",", " "))) {
    while (item.size() > 1 && item.back() == '/') item.pop_back();
    if (!is_spelt_as(item, spelling))
      throw InputError(line.place() + ": '" + printable(item, 60) + "' has a character that " +
                       std::string(key) + " cannot hold");
    if (!item.empty()) words.push_back(std::move(item));
  }
}

std::vector<Strings> Description::rows(std::string_view key, Spelling spelling) {
  std::vector<Strings> all;
  take(key, [&](const Line& line) {
    add_words(line, key, spelling, all.emplace_back());
    if (all.back().empty()) all.pop_back();
  });
  return all;
}

Strings Description::list(std::string_view key, Spelling spelling) {
  Strings all;
  const auto add = [&](const Line& line) { add_words(line, key, spelling, all); };
  take(key, std::cref(add));
  return all;
}

std::string Description::word(std::string_view key, Spelling spelling) {
  const Strings words = list(key, spelling);
  if (words.size() > 1) fail(key, std::string(key) + " takes one word");
  return words.empty() ? "" : words[0];
}

std::string Description::text(std::string_view key) {
  Strings parts;
  take(key, [&parts](const Line& line) { parts.emplace_back(line.value); });
  return join(parts, " ");
}

bool Description::flag(std::string_view key) {
  const std::string value = word(key, Spelling::kWord);
  if (!value.empty() && !parse_switch(value)) fail(key, std::string(key) + " is yes or no");
  return parse_switch(value).value_or(false);
}

void Description::finish(const Strings& required_keys) const {
  for (const auto& line : lines_) {
    if (!line.is_known)
      throw InputError(line.place() + ": there is no key '" + printable(line.key, 60) +
                       "'; docs/catalog.md lists the keys");
  }
  for (const auto& key : required_keys) {
    const auto gives_it = [code = code_of(key)](const Line& line) {
      return line.code == code && line.value.find_first_not_of(" ,\"'") != std::string_view::npos;
    };
    if (std::none_of(lines_.begin(), lines_.end(), gives_it))
      fail(key, "the required key " + key + " is missing or empty");
  }
}

void Description::fail(std::string_view key, const std::string& problem) const {
  const auto last =
      std::find_if(lines_.rbegin(), lines_.rend(),
                   [code = code_of(key)](const Line& line) { return line.code == code; });
  throw InputError((last == lines_.rend() ? path_ + ":1" : last->place()) + ": " + problem);
}

}  // namespace clusterdetect
