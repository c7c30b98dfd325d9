#include "core/model/description.h"

#include <algorithm>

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

// Root-Hints, root_hints and RootHints are one key.
std::string normal_key(std::string_view key) {
  std::string normal;
  for (const char c : key) {
    if (c != '-' && c != '_' && c != ' ') normal += c;
  }
  return lower(normal);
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
  const std::string text = plain_text(file.text);
  std::size_t number = 0;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    std::string_view line = std::string_view(text).substr(start, end - start);
    start = end + 1;
    ++number;
    line = trim(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    std::string place = path_ + ":" + std::to_string(number);
    const auto colon = line.find(':');
    const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' '; };
    if (colon == std::string_view::npos || std::any_of(line.begin(), line.end(), is_control))
      throw InputError(place + ": cannot read '" + printable(line, 60) +
                       "'; write it as Key: value");
    const std::string_view key = trim(line.substr(0, colon));
    fields_[normal_key(key)].lines.push_back(
        {std::move(place), std::string(key), std::string(trim(line.substr(colon + 1)))});
  }
  const std::string format = word("Format", Spelling::kWord);
  if (!format.empty() && format != "1")
    fail("Format", "this release of ClusterDetect reads format 1, not " + format);
}

void Description::amend(const Description& base) {
  fields_.insert(base.fields_.begin(), base.fields_.end());
}

const std::vector<Description::Line>& Description::take(const std::string& key) {
  static const std::vector<Line> none;
  const auto found = fields_.find(normal_key(key));
  if (found == fields_.end()) return none;
  found->second.is_known = true;
  return found->second.lines;
}

std::vector<Strings> Description::rows(const std::string& key, Spelling spelling) {
  std::vector<Strings> all;
  for (const auto& line : take(key)) {
    Strings words;
    for (auto& item : shell_words(replace_all(line.value, ",", " "))) {
      while (item.size() > 1 && item.back() == '/') item.pop_back();
      if (!is_spelt_as(item, spelling))
        throw InputError(line.place + ": '" + printable(item, 60) + "' has a character that " +
                         key + " cannot hold");
      if (!item.empty()) words.push_back(std::move(item));
    }
    if (!words.empty()) all.push_back(std::move(words));
  }
  return all;
}

Strings Description::list(const std::string& key, Spelling spelling) {
  Strings all;
  for (const auto& row : rows(key, spelling)) append(all, row);
  return all;
}

std::string Description::word(const std::string& key, Spelling spelling) {
  const Strings words = list(key, spelling);
  if (words.size() > 1) fail(key, key + " takes one word");
  return words.empty() ? "" : words[0];
}

std::string Description::text(const std::string& key) {
  Strings parts;
  for (const auto& line : take(key)) parts.push_back(line.value);
  return join(parts, " ");
}

bool Description::flag(const std::string& key) {
  const std::string value = word(key, Spelling::kWord);
  if (!value.empty() && !parse_switch(value)) fail(key, key + " is yes or no");
  return parse_switch(value).value_or(false);
}

void Description::finish(const Strings& required_keys) const {
  for (const auto& [name, field] : fields_) {
    if (!field.is_known)
      throw InputError(field.lines[0].place + ": there is no key '" +
                       printable(field.lines[0].key, 60) + "'; docs/catalog.md lists the keys");
  }
  for (const auto& key : required_keys) {
    const auto found = fields_.find(normal_key(key));
    if (found == fields_.end() || split(found->second.lines[0].value, " ,\"'").empty())
      fail(key, "the required key " + key + " is missing or empty");
  }
}

void Description::fail(const std::string& key, const std::string& problem) const {
  const auto found = fields_.find(normal_key(key));
  throw InputError((found == fields_.end() ? path_ + ":1" : found->second.lines.back().place) +
                   ": " + problem);
}

}  // namespace clusterdetect
