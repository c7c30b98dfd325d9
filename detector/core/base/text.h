#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clusterdetect {

using Strings = std::vector<std::string>;

bool starts_with(std::string_view text, std::string_view start);
bool ends_with(std::string_view text, std::string_view end);
bool contains(std::string_view text, std::string_view part);
bool has(const Strings& items, std::string_view item);
bool is_digit(char c);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

// The trimmed, non-empty pieces between any of the separators.
Strings split(std::string_view text, std::string_view separators);
// Splits as a shell would, honouring quotes and backslashes, and expands nothing.
Strings shell_words(std::string_view text);
std::string join(const Strings& items, std::string_view separator);
void append(Strings& items, const Strings& more);
// Appends the item unless it is empty or already there.
void add_once(Strings& items, const std::string& item);

// "; did you mean 'NCCL'?" with the known word that `typed` is most likely a slip for, or nothing.
std::string suggestion_for(std::string_view typed, const Strings& known);

// Puts a backslash before each of the `special` characters.
std::string with_backslashes(std::string_view text, std::string_view special);
// "12.9.79" of libcudart.so.12.9.79; empty for a name without such an ending.
std::string so_suffix_of(const std::string& name);

// The decimal number that the text starts with.
std::optional<std::uint64_t> leading_number(std::string_view text);
// "4.1.7" of "4.1.7rc1"; empty if the text does not start with a digit.
std::string leading_version(std::string_view text);
// "12" of "12.9.79"; empty if the text is.
std::string major_of(std::string_view version);
// Negative, zero or positive. Missing parts count as 0, so 2.18 equals 2.18.0.
int compare_versions(std::string_view a, std::string_view b);

// Removes a terminal's colour and cursor sequences.
std::string without_escapes(std::string_view terminal_text);
// One line of valid UTF-8 that cannot drive a terminal. Tabs and line ends become blanks, other
// control characters and invalid bytes become '?', and "..." replaces what follows `longest` bytes.
std::string printable(std::string_view text, std::size_t longest = 16384);

// Ten hexadecimal digits that stand for the text, the same in every build of the program.
std::string short_hash(std::string_view text);

// Writes '%', the bytes in `also`, and all that is not printable ASCII, tab or newline as %XX.
std::string percent_encode(std::string_view bytes, std::string_view also = {});
std::string percent_decode(std::string_view text);

}  // namespace clusterdetect
