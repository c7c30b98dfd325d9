#include "core/binary/header_macros.h"

#include <algorithm>

namespace clusterdetect {
namespace {

std::string macro_value(std::string_view text) {
  text = trim(text.substr(0, std::min(text.find("/*"), text.find("//"))));
  while (text.size() > 1 && (text[0] == '(' || text[0] == '"')) {
    text = trim(text.substr(1, text.size() - 2));
  }
  return std::string(text.substr(0, 256));
}

}  // namespace

void each_directive(std::string_view text,
                    const std::function<bool(std::string_view, std::size_t)>& visit) {
  std::size_t slash = text.find('/');
  for (auto at = text.find('#'); at != std::string_view::npos; at = text.find('#', at)) {
    if (slash < at) {
      const auto opening = text.substr(slash, 2);
      const auto end = opening == "/*"   ? text.find("*/", slash + 2)
                       : opening == "//" ? text.find('\n', slash)
                                         : slash;
      if (end == std::string_view::npos) break;
      at = std::max(at, end);
      slash = text.find('/', end + (opening == "/*" ? 2 : 1));
      continue;
    }
    const auto end = std::min(text.find('\n', at), text.size());
    if (!visit(trim(text.substr(at + 1, end - at - 1)), end)) break;
    at = end;
  }
}

Variables parse_macros(std::string_view text, const Strings& names, std::size_t* last_at) {
  Variables macros;
  each_directive(text, [&](std::string_view line, std::size_t end) {
    if (!starts_with(line, "define")) return true;
    line = trim(line.substr(6));
    const auto name = line.substr(0, line.find_first_of(" \t"));
    if (has(names, name) && macros.emplace(name, macro_value(line.substr(name.size()))).second &&
        last_at != nullptr) {
      *last_at = end;
    }
    return macros.size() < names.size();
  });
  return macros;
}

Variables read_macros(Host& host, const std::string& header, const Strings& names) {
  const Fact& fact =
      host.ask("macros " + join(names, ",") + " in " + header, [&](const Machine& machine) {
        constexpr std::size_t kNearby = 16U << 10U, kMost = 2U << 20U;
        File file = machine.open(header);
        for (std::size_t length = 2 * kNearby;; length *= 4) {
          std::string text = file.read(0, length);
          const bool is_all = text.size() < length || length >= kMost;
          if (!is_all) text.resize(text.rfind('\n') + 1);
          std::size_t last_at = length;
          const Variables macros = parse_macros(text, names, &last_at);
          if (!is_all && macros.size() < names.size() && last_at + kNearby > length) continue;
          Fact lines;
          for (const auto& [name, value] : macros) lines.push_back(name + "=" + value);
          return lines;
        }
      });
  Variables macros;
  for (const auto& line : fact)
    macros[line.substr(0, line.find('='))] = line.substr(line.find('=') + 1);
  return macros;
}

std::string version_from_macros(const Variables& macros, const Strings& names) {
  Strings parts;
  for (const auto& name : names) {
    const auto found = macros.find(name);
    if (found == macros.end() || leading_version(found->second).empty()) break;
    parts.push_back(leading_version(found->second));
  }
  return join(parts, ".");
}

}  // namespace clusterdetect
