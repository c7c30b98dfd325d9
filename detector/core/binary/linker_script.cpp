#include "core/binary/linker_script.h"

#include <algorithm>

namespace clusterdetect {
namespace {

Strings script_tokens(std::string_view text) {
  Strings tokens;
  const auto take = [&text](std::size_t length, std::size_t closer = 0) {
    const auto taken = text.substr(0, length);
    text.remove_prefix(std::min(taken.size() + closer, text.size()));
    return taken;
  };
  while (!text.empty()) {
    if (starts_with(text, "/*")) {
      take(text.find("*/", 2), 2);
    } else if (text[0] == '"') {
      take(1);
      tokens.emplace_back(take(text.find('"'), 1));
    } else if (text[0] == '(' || text[0] == ')') {
      tokens.emplace_back(take(1));
    } else if (const auto word = take(text.find_first_of(" \t\r\n,;()")); word.empty()) {
      take(1);
    } else {
      tokens.emplace_back(word);
    }
  }
  return tokens;
}

}  // namespace

Strings linker_script_inputs(std::string_view text) {
  Strings inputs;
  if (text.find('\0') != std::string_view::npos) return inputs;
  std::string command;
  int depth = 0;
  for (const auto& token : script_tokens(text)) {
    if (token == "(") {
      ++depth;
    } else if (token == ")") {
      if (--depth < 0) return {};
    } else if (depth == 0) {
      command = token;
    } else if ((command == "INPUT" || command == "GROUP") && token != "AS_NEEDED") {
      inputs.push_back(token);
    }
  }
  return depth == 0 ? inputs : Strings{};
}

}  // namespace clusterdetect
