#include "build/makefile_text.h"

#include <algorithm>
#include <set>

#include "core/base/path.h"

namespace clusterdetect {
namespace {

using Names = std::set<std::string>;

Strings lines_of(Host& host, const std::string& directory, const Strings& patterns) {
  constexpr std::size_t kMostFilesPerPattern = 32;
  constexpr std::uint64_t kMostBytesPerFile = 128U << 10U;
  Strings lines;
  for (const auto& pattern : patterns) {
    Strings files = host.glob(directory + pattern);
    files.resize(std::min(files.size(), kMostFilesPerPattern));
    for (const auto& file : files) {
      // automake's output is long, and adds nothing to its input.
      if (ends_with(file, ".in") && host.is_file(file.substr(0, file.size() - 2) + "am")) continue;
      const std::string text = replace_all(File(file).read(0, kMostBytesPerFile), "\r", "");
      append(lines, split(replace_all(text, "\\\n", " "), "\n"));
    }
  }
  return lines;
}

constexpr std::string_view kPunctuation = " \t$(){}@\"'=,;/";

struct Statement {
  std::string variable;  // that it assigns; empty for a rule or a recipe
  Strings words;
  Strings program;  // the end of the first word, as nvcc of $(CUDA_HOME)/bin/nvcc
};

Statement parse_statement(const std::string& line) {
  std::string_view text = std::string_view(line).substr(0, line.find('#'));
  Statement statement;
  if (const auto equals = text.find('='); equals != std::string::npos) {
    const Strings head = split(text.substr(0, equals), " \t?:+");
    if (head.size() == 1 || (head.size() == 2 && (head[0] == "export" || head[0] == "override"))) {
      statement.variable = head.back();
      text = trim(text.substr(equals + 1));
    }
  }
  statement.words = split(text, kPunctuation);
  const Strings first = split(text.substr(0, text.find_first_of(" \t")), kPunctuation);
  if (!first.empty()) statement.program = {first.back()};
  return statement;
}

bool has_any(const Strings& words, const Names& names) {
  return std::any_of(words.begin(), words.end(),
                     [&names](const std::string& word) { return names.count(word) > 0; });
}

// Adds the variables that have one of the names in this part of their value, three levels deep.
Names with_holders(Names names, const std::vector<Statement>& statements,
                   Strings Statement::*part) {
  for (int level = 0; level < 3; ++level) {
    for (const auto& statement : statements) {
      if (!statement.variable.empty() && has_any(statement.*part, names))
        names.insert(statement.variable);
    }
  }
  return names;
}

}  // namespace

Strings lines_of_makefiles(Host& host) {
  return lines_of(host, host.working_directory(), {"/*akefile", "/*.mk", "/*/*akefile", "/*/*.mk"});
}

Strings lines_of_makefile_templates(Host& host, const std::string& directory) {
  Strings patterns;
  for (const std::string level : {"/", "/*/", "/*/*/"}) {
    for (const char* name : {"*.am", "*ake*.in", "*.mk.in", "*.mk", "*akefile"})
      patterns.push_back(level + name);
  }
  return lines_of(host, directory, patterns);
}

bool passes_ldflags_to_nvcc(const Strings& lines) {
  std::vector<Statement> statements;
  std::transform(lines.begin(), lines.end(), std::back_inserter(statements), parse_statement);
  const Names nvcc =
      with_holders({"nvcc", "NVCC", "CUDACXX", "CUDA_NVCC"}, statements, &Statement::program);
  const Names flags = with_holders({"LDFLAGS"}, statements, &Statement::words);
  return std::any_of(statements.begin(), statements.end(), [&](const Statement& statement) {
    return has_any(statement.words, nvcc) && has_any(statement.words, flags);
  });
}

}  // namespace clusterdetect
