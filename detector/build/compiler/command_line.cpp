#include "build/compiler/command_line.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/host/file.h"

namespace clusterdetect {
namespace {

// `list` has a blank before and after each word.
bool is_one_word_of(std::string_view list, const std::string& word) {
  return !word.empty() && !contains(word, " ") && contains(list, " " + word + " ");
}

std::string extension_of(const std::string& path) {
  const std::string name = name_of(path);
  return contains(name, ".") ? name.substr(name.rfind('.') + 1) : "";
}

std::string absolute(const std::string& path, const std::string& directory) {
  return tidy_path(starts_with(path, "/") ? path : directory + "/" + path);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited
void expand(const std::string& word, const std::string& directory, int depth, Strings& words) {
  if (starts_with(word, "@") && depth < 8) {
    if (File file(absolute(word.substr(1), directory)); file.error() == 0) {
      for (const auto& inner : shell_words(file.read(0, file.size())))
        expand(inner, directory, depth + 1, words);
      return;
    }
  }
  words.push_back(word);
}

std::vector<Argument> arguments_of(const Strings& given, const std::string& directory,
                                   Caller caller) {
  Strings words;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const bool is_nvccs_file = given[i] == "--options-file" && i + 1 < given.size();
    expand(is_nvccs_file ? "@" + given[++i] : given[i], directory, 0, words);
  }
  std::vector<Argument> arguments;
  const auto add = [&arguments](std::string text, bool is_for_linker) {
    Argument* last = arguments.empty() ? nullptr : &arguments.back();
    if (last != nullptr && last->is_for_linker == is_for_linker &&
        (last->text == "-l" || last->text == "-L" || last->text == "-I") && !text.empty()) {
      last->text += text;
    } else {
      arguments.push_back({std::move(text), is_for_linker});
    }
  };
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "-Xlinker" && i + 1 < words.size()) {
      add(words[++i], true);
    } else if (starts_with(words[i], "-Wl,")) {
      // Not split(), which would drop an empty argument and trim the others.
      for (std::size_t at = 4, end = 0; end != std::string::npos; at = end + 1) {
        end = words[i].find(',', at);
        add(words[i].substr(at, end - at), true);
      }
    } else {
      add(words[i], caller == Caller::kLinker);
    }
  }
  return arguments;
}

// "nccl" of libnccl.so.2 and libnccl.a.
std::string link_name_of(const std::string& file) {
  const auto ending = ends_with(file, ".a") ? file.size() - 2 : (file + ".").find(".so.");
  return starts_with(file, "lib") && ending != std::string::npos ? file.substr(3, ending - 3) : "";
}

// Options whose value is the next argument, and is no input.
bool takes_value(const Argument& argument) {
  return is_one_word_of(
      argument.is_for_linker
          ? " -o -m -z -T -e -u -y -h -soname --soname -plugin -dynamic-linker -rpath-link "
            "--rpath-link -Map --version-script --dynamic-list --exclude-libs --defsym --wrap "
          : " -o -x -D -U -B -T -u -e -z -J -include -imacros -iquote -iprefix -isysroot -MF -MT "
            "-MQ "
            "-target -arch -Xclang -Xpreprocessor -Xassembler -Xcompiler -mllvm --param -aux-info "
            "-dumpbase -dumpdir -ccbin -gencode --config -include-pch ",
      argument.text);
}

}  // namespace

Strings LinkedName::file_names() const {
  if (!file.empty()) return {file};
  const std::string stem = "lib" + name;
  return wants_archive ? Strings{stem + ".a"} : Strings{stem + ".so", stem + ".a"};
}

CommandLine::CommandLine(const Strings& words, const std::string& directory, Caller called_as)
    : caller(called_as), arguments(arguments_of(words, directory, called_as)) {
  bool wants_archives = false;
  bool has_language = false;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t at = i;
    const std::string& text = arguments[i].text;
    // The value of an option, whether it is joined to it, follows "=", or is the next argument.
    std::string value;
    const auto has_value_of = [&](std::string_view option, bool may_be_joined) {
      if (!starts_with(text, option)) return false;
      if (text == option && i + 1 < arguments.size()) return !(value = arguments[++i].text).empty();
      const bool has_equals = text.size() > option.size() && text[option.size()] == '=';
      value = text.substr(std::min(option.size() + (has_equals ? 1 : 0), text.size()));
      return (has_equals || may_be_joined) && !value.empty();
    };
    if (text.empty()) continue;
    if (text[0] != '-' || text == "-") {
      const std::string path = text == "-" ? text : absolute(text, directory);
      const std::string extension = extension_of(text);
      if (const std::string name = link_name_of(name_of(text)); !name.empty()) {
        libraries.push_back({name, name_of(text), path, at, extension == "a"});
      }
      if (is_one_word_of(" o a lo obj ", extension)) {
        objects.push_back(path);
      } else if (!arguments[i].is_for_linker &&
                 (has_language || text == "-" || is_fortran_source(text) ||
                  is_one_word_of(" c cc cp cxx cpp CPP c++ C cu hip h hh hpp hxx S m mm ",
                                 extension))) {
        sources.push_back(path);
      }
    } else if (starts_with(text, "-l:")) {
      libraries.push_back({link_name_of(text.substr(3)), text.substr(3), "", at, false});
    } else if (starts_with(text, "-l")) {
      libraries.push_back({text.substr(2), "", "", at, wants_archives});
    } else if (starts_with(text, "-L") || starts_with(text, "-I")) {
      (text[1] == 'L' ? library_dirs : include_dirs)
          .push_back({absolute(text.substr(2), directory), text.substr(0, 2), at});
    } else if (has_value_of("-isystem", true) || has_value_of("-idirafter", true)) {
      include_dirs.push_back(
          {absolute(value, directory), text[2] == 's' ? "-isystem" : "-idirafter", at});
    } else if (has_value_of("-rpath", false) || has_value_of("--rpath", false)) {
      for (const auto& entry : split(value, ":")) run_path.push_back({entry, "-rpath", at});
    } else if (has_value_of("--sysroot", false)) {
      sysroot = value;
    } else if (takes_value(arguments[i]) && i + 1 < arguments.size()) {
      value = arguments[++i].text;
      if (text == "-o") output = absolute(value, directory);
      if (text == "-x") has_language = value != "none";
    } else if (starts_with(text, "-x") && !arguments[i].is_for_linker) {
      has_language = text != "-xnone" && is_one_word_of(" -xc -xc++ -xcu -xcuda -xhip ", text);
    } else if (is_one_word_of(" -Bstatic -Bdynamic -static --static -static-pie ", text)) {
      wants_archives = text != "-Bdynamic";
      is_static = is_static || text[1] != 'B';
    } else if (text == "-r" || (!arguments[i].is_for_linker &&
                                is_one_word_of(" -c -E -S -M -MM -fsyntax-only -dc ", text))) {
      links = false;
    }
  }
  // The driver takes -static wherever it stands.
  for (auto& library : libraries)
    library.wants_archive = library.wants_archive || (is_static && caller == Caller::kDriver);
  links = links && !(sources.empty() && objects.empty() && libraries.empty());
  if (output.empty() && (links || !sources.empty())) {
    const std::string name = links ? "a.out" : name_of(sources[0]);
    output = join_path(directory, links ? name : name.substr(0, name.rfind('.')) + ".o");
  }
}

Strings CommandLine::words() const {
  Strings all;
  for (const auto& [text, is_for_linker] : arguments) {
    if (!is_for_linker || caller == Caller::kLinker) {
      all.push_back(text);
    } else {
      append(all, contains(text, ",") || text.empty() ? Strings{"-Xlinker", text}
                                                      : Strings{"-Wl," + text});
    }
  }
  return all;
}

// A directory that is once called a system one is that everywhere on the line.
std::vector<SearchDir> CommandLine::include_path() const {
  std::vector<SearchDir> path;
  for (const char* flag : {"-I", "-isystem", "-idirafter"}) {
    for (const auto& directory : include_dirs) {
      const auto demotes = [&directory](const SearchDir& other) {
        return !other.is_plain_include() && other.path == directory.path;
      };
      if (directory.flag == flag &&
          (!directory.is_plain_include() ||
           std::none_of(include_dirs.begin(), include_dirs.end(), demotes)))
        path.push_back(directory);
    }
  }
  return path;
}

bool CommandLine::has_flag(std::string_view text) const {
  return std::any_of(arguments.begin(), arguments.end(),
                     [text](const Argument& argument) { return argument.text == text; });
}

bool is_fortran_source(const std::string& path) {
  return is_one_word_of(" f for ftn fpp f77 f90 f95 f03 f08 ", lower(extension_of(path)));
}

std::optional<std::string> compiler_prefix(const std::string& program) {
  std::string name = name_of(program);
  const auto last_dash = name.rfind('-');
  if (last_dash != std::string::npos && !leading_version(name.substr(last_dash + 1)).empty() &&
      leading_version(name.substr(last_dash + 1)) == name.substr(last_dash + 1))
    name.resize(last_dash);
  const auto start = name.rfind('-') + 1;
  if (!is_one_word_of(
          " cc c++ gcc g++ clang clang++ gfortran f95 flang icx icpx ifx icc icpc ifort "
          "nvc nvc++ nvfortran ",
          name.substr(start)))
    return {};
  return name.substr(0, start);
}

bool is_launcher(const std::string& program) {
  return is_one_word_of(" ccache sccache distcc icecc ", name_of(program));
}

}  // namespace clusterdetect
