#include "core/binary/header_includes.h"

#include "core/binary/header_macros.h"

namespace clusterdetect {

Strings parse_includes(std::string_view text) {
  Strings includes;
  std::vector<bool> is_guard;  // for each open #if
  std::size_t conditions = 0;  // those that are no guard
  std::string tested;          // the macro of an #ifndef, if that was the last directive
  each_directive(text, [&](std::string_view line, std::size_t /*end*/) {
    const auto word = [line](std::size_t index) {
      const Strings words = split(line, " \t()!");
      return index < words.size() ? words[index] : "";
    };
    if (!tested.empty() && starts_with(line, "define") && word(1) == tested) {
      is_guard.back() = true;
      --conditions;
    }
    tested.clear();
    if (starts_with(line, "if")) {
      if (conditions == 0 && (starts_with(line, "ifndef") || contains(line, "!")))
        tested = word(1) == "defined" ? word(2) : word(1);
      is_guard.push_back(false);
      ++conditions;
    } else if (!is_guard.empty() && starts_with(line, "el")) {
      conditions += is_guard.back() ? 1 : 0;
      is_guard.back() = false;
    } else if (!is_guard.empty() && starts_with(line, "endif")) {
      conditions -= is_guard.back() ? 0 : 1;
      is_guard.pop_back();
    } else if (conditions == 0 && starts_with(line, "include")) {
      const auto name = trim(line.substr(7));
      const auto end = name.find_first_of(">\"", 1);
      if (end != std::string_view::npos && end > 1 && (name[0] == '<' || name[0] == '"'))
        includes.emplace_back(name.substr(0, end));
    }
    return true;
  });
  return includes;
}

const Strings& read_includes(Host& host, const std::string& header) {
  return host.ask("includes " + header, [&header](const Machine& machine) {
    return parse_includes(machine.open(header).read(0, 64U << 10U));
  });
}

}  // namespace clusterdetect
