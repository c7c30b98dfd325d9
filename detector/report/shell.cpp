#include "report/shell.h"

namespace clusterdetect {

std::string shell_quote(const std::string& text) {
  constexpr std::string_view kPlain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,/:=@";
  // As a command's first word, NAME=VALUE would be an assignment; zsh also expands =NAME.
  const auto mark = text.find_first_of("=-+.,/:@");
  const bool is_assignment = mark != std::string::npos && text[mark] == '=';
  if (!text.empty() && !is_assignment && text.find_first_not_of(kPlain) == std::string::npos)
    return text;
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

std::string shell_exports(const Report& report) {
  std::string script;
  for (const auto& entry : report.entries)
    script += "export " + entry.name + "=" + shell_quote(entry.value) + "\n";
  return script;
}

}  // namespace clusterdetect
