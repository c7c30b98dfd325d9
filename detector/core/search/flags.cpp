#include "core/search/flags.h"

#include <algorithm>

namespace clusterdetect {
namespace {

// A linker option that detection reads, with one dash. `value` is empty if it takes none.
struct LinkerOption {
  std::string name;
  std::string value;
};

std::vector<LinkerOption> known_linker_options(const Strings& arguments) {
  std::vector<LinkerOption> options;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string word = arguments[i].substr(starts_with(arguments[i], "--") ? 1 : 0);
    const std::string name = word.substr(0, word.find('='));
    if (has({"-rpath", "-R", "-rpath-link", "-unresolved-symbols"}, name)) {
      if (name != word) {
        options.push_back({name, word.substr(name.size() + 1)});
      } else if (++i < arguments.size()) {
        options.push_back({name, arguments[i]});
      }
    } else if (starts_with(word, "-R/")) {
      options.push_back({"-R", word.substr(2)});
    } else if (has({"-disable-new-dtags", "-enable-new-dtags", "-allow-shlib-undefined",
                    "-no-allow-shlib-undefined", "-warn-unresolved-symbols"},
                   word)) {
      options.push_back({word, ""});
    }
  }
  return options;
}

}  // namespace

Strings linker_arguments(const Strings& command) {
  Strings arguments;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const std::string& word = command[i];
    if (word == "-Xlinker" && i + 1 < command.size()) {
      arguments.push_back(command[++i]);
    } else if (starts_with(word, "LINKER:SHELL:")) {
      append(arguments, shell_words(word.substr(13)));
    } else if (starts_with(word, "-Wl,") || starts_with(word, "LINKER:")) {
      append(arguments, split(word.substr(word[0] == '-' ? 4 : 7), ","));
    }
  }
  return arguments;
}

LinkFlags read_link_flags(const Strings& command) {
  LinkFlags flags;
  for (const auto& word : command) {
    // The others check a library only if all of its needs are on the link line.
    if (starts_with(word, "-fuse-ld=")) flags.allows_undefined = !ends_with(word, "bfd");
    if (word == "-static" || word == "--static" || word == "-static-pie") flags.is_static = true;
    if (starts_with(word, "-stdlib=")) flags.uses_libcxx = word == "-stdlib=libc++";
  }
  for (const auto& [name, value] : known_linker_options(linker_arguments(command))) {
    if (name == "-rpath" || name == "-R") {
      append(flags.run_path, split(value, ":"));
    } else if (name == "-rpath-link") {
      append(flags.link_path, split(value, ":"));
    } else if (ends_with(name, "-dtags")) {
      flags.inherits_run_path = starts_with(name, "-disable");
    } else {
      flags.allows_undefined = name != "-no-allow-shlib-undefined" && value != "report-all" &&
                               value != "ignore-in-object-files";
    }
  }
  return flags;
}

Strings flags_for_detection(const Strings& flags) {
  const Strings with_value = {"--sysroot", "--target",        "-target", "-isystem", "-idirafter",
                              "-I",        "--gcc-toolchain", "-L",      "-B"};
  Strings starts = {"-m32",
                    "-m64",
                    "-no-pie",
                    "-static",
                    "--static",
                    "-stdlib=",
                    "-fuse-ld=",
                    "-specs=",
                    "-D_GLIBCXX_USE_CXX11_ABI=",
                    "_GLIBCXX_USE_CXX11_ABI="};
  append(starts, with_value);
  Strings kept;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const std::string& word = flags[i];
    if (std::none_of(starts.begin(), starts.end(),
                     [&word](const std::string& start) { return starts_with(word, start); }))
      continue;
    kept.push_back(word);
    if (has(with_value, word) && i + 1 < flags.size()) kept.push_back(flags[++i]);
  }
  for (const auto& [name, value] : known_linker_options(linker_arguments(flags)))
    kept.push_back("-Wl," + name + (value.empty() ? "" : "," + value));
  return kept;
}

}  // namespace clusterdetect
