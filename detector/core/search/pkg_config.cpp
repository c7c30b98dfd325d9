#include "core/search/pkg_config.h"

#include <algorithm>

namespace clusterdetect {
namespace {

// Joins continued lines and drops comments.
Strings logical_lines(std::string_view text) {
  if (starts_with(text, "\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string joined;
  bool in_comment = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto rest = text.substr(i);
    in_comment = text[i] == '#' || (in_comment && text[i] != '\n');
    if (in_comment) continue;
    if (starts_with(rest, "\\\n") || starts_with(rest, "\\\r\n")) {
      i = text.find('\n', i);
    } else {
      joined += text[starts_with(rest, "\\#") ? ++i : i];
    }
  }
  return split(joined, "\r\n");
}

std::string unquoted(const std::string& value) {
  const Strings words = shell_words(value);
  return words.size() == 1 ? words[0] : value;
}

}  // namespace

std::string expand_variables(std::string_view text, const Variables& variables,
                             std::string_view for_unknown) {
  constexpr std::size_t kLongest = 1U << 16U;
  std::string result;
  while (result.size() < kLongest) {
    const auto open = text.find("${");
    const auto close = text.find('}', open);
    if (close == std::string_view::npos) return result.append(text);
    result.append(text.substr(0, open));
    const auto found = variables.find(std::string(text.substr(open + 2, close - open - 2)));
    result += found == variables.end() ? for_unknown : std::string_view(found->second);
    text.remove_prefix(close + 1);
  }
  return {};
}

Strings flag_values(const Strings& words, std::string_view flag) {
  Strings values;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == flag && i + 1 < words.size()) {
      values.push_back(words[++i]);
    } else if (starts_with(words[i], flag) && words[i] != flag) {
      values.push_back(words[i].substr(flag.size()));
    }
  }
  return values;
}

PkgConfig parse_pkg_config(std::string_view text, const std::string& directory) {
  constexpr std::size_t kMostVariables = 256;
  Variables variables = {{"pcfiledir", replace_all(directory, " ", "\\ ")}};
  Variables fields;
  for (const auto& line : logical_lines(text)) {
    const auto mark = line.find_first_of("=:");
    if (mark == std::string::npos || variables.size() + fields.size() > kMostVariables) continue;
    const std::string name(trim(std::string_view(line).substr(0, mark)));
    std::string value = expand_variables(trim(std::string_view(line).substr(mark + 1)), variables);
    (line[mark] == '=' ? variables[name] : fields[lower(name)]) = std::move(value);
  }
  PkgConfig result;
  result.version = fields["version"];
  result.prefix = unquoted(variables["prefix"]);
  const Strings compile = shell_words(fields["cflags"]);
  result.include_dirs = flag_values(compile, "-I");
  append(result.include_dirs, flag_values(compile, "-isystem"));
  result.library_dirs = flag_values(shell_words(fields["libs"]), "-L");
  result.link_words = shell_words(fields["libs"] + " " + fields["libs.private"]);
  result.libraries = flag_values(result.link_words, "-l");
  for (const auto& word :
       split(fields["requires"] + "," + fields["requires.private"], ", \t<>=!")) {
    if (!is_digit(word[0])) add_once(result.required, word);
  }
  add_once(result.include_dirs, unquoted(variables["includedir"]));
  add_once(result.library_dirs, unquoted(variables["libdir"]));
  return result;
}

PkgConfig read_pkg_config(Host& host, const std::string& directory, const std::string& name) {
  const std::string file = directory + "/" + name + ".pc";
  return host.is_file(file) ? parse_pkg_config(host.read_text(file).value_or(""), directory)
                            : PkgConfig{};
}

}  // namespace clusterdetect
