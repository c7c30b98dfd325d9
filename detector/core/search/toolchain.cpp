#include "core/search/toolchain.h"

#include "core/base/path.h"
#include "core/binary/architecture.h"
#include "core/binary/binary.h"
#include "core/search/pkg_config.h"
#include "core/search/place.h"

namespace clusterdetect {
namespace {

// The compiler, then its flags.
Strings compile_command(const Inputs& inputs) {
  Strings words;
  if (const auto compiler = language_variable(inputs, "COMPILER"); !compiler.empty()) {
    words = split(compiler, ";");
    append(words, shell_words(language_variable(inputs, "COMPILER_ARG1")));
  } else if (const auto typed = inputs.environment("CXX");
             contains(typed, " ") && !inputs.program(typed).empty()) {
    words = {typed};
  } else {
    words = shell_words(typed);
  }
  if (words.size() > 1 && has({"ccache", "sccache", "distcc"}, name_of(words[0]))) {
    words.erase(words.begin());
  }
  if (words.empty()) words = {"c++"};
  // CMake has folded the environment's flags into its variables by the time it asks.
  const auto flags = [&](const std::string& value, const char* otherwise) {
    const bool configured = !language_variable(inputs, "IMPLICIT_LINK_DIRECTORIES").empty() &&
                            !inputs.variable("CMAKE_BINARY_DIR").empty();
    append(words,
           shell_words(value.empty() && !configured ? inputs.environment(otherwise) : value));
  };
  flags(language_variable(inputs, "FLAGS"), "CXXFLAGS");
  flags(inputs.variable("CMAKE_EXE_LINKER_FLAGS"), "LDFLAGS");
  append(words, split(inputs.variable("ClusterDetect__DIRECTORY_FLAGS"), ";"));
  return words;
}

// The last value of an option, written "--name=value" or "--name value".
std::string option_value(const Strings& words, const std::string& name) {
  std::string value;
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (starts_with(words[i], name + "=")) value = words[i].substr(name.size() + 1);
    if (words[i] == name && i + 1 < words.size()) value = words[i + 1];
  }
  return value;
}

std::string machine_architecture(Host& host) {
  if (host.is_rooted() && host.is_file("/bin/sh")) {
    std::string architecture = read_binary(host, "/bin/sh").architecture;
    if (!architecture.empty()) return architecture;
  }
  if (host.is_rooted()) {
    // A tree without programs still shows by its libraries what it is for.
    Strings found;
    for (const char* pattern : {"/usr/lib/*-linux-gnu*", "/lib/*-linux-gnu*"}) {
      for (const auto& directory : host.glob(pattern))
        add_once(found, architecture_named(name_of(directory)));
    }
    for (const auto& libc : found.empty() ? host.glob("/usr/lib64/libc.so.6") : Strings{})
      add_once(found, read_binary(host, libc).architecture);
    if (found.size() == 1) return found[0];
  }
  const std::string known = architecture_named(host.processor());
  return known.empty() ? host.processor() : known;
}

std::string read_sysroot(const Inputs& inputs, const Strings& command,
                         const std::string& built_in) {
  for (const auto& named : {inputs.variable("CMAKE_SYSROOT"), inputs.variable("CMAKE_SYSROOT_LINK"),
                            option_value(command, "--sysroot")}) {
    if (!named.empty()) return inputs.path(named);
  }
  constexpr std::string_view kHeaders = "/usr/include";
  const Strings includes = split(language_variable(inputs, "IMPLICIT_INCLUDE_DIRECTORIES"), ";");
  if (includes.empty()) return inputs.host().is_directory(built_in) ? built_in : "";
  for (auto last = includes.rbegin(); !has(includes, kHeaders) && last != includes.rend(); ++last) {
    if (ends_with(*last, kHeaders))
      return inputs.path(last->substr(0, last->size() - kHeaders.size()));
  }
  return {};
}

bool uses_cxx11_abi(const Inputs& inputs, const Strings& command) {
  // Red Hat's devtoolset compilers have only the old ABI.
  bool cxx11 = !contains(command[0], "/devtoolset-") &&
               inputs.value("_GLIBCXX_USE_CXX11_ABI") != "0" &&
               inputs.variable("GLIBCXX_USE_CXX11_ABI") != "0";
  for (const auto& word : command) {
    if (contains(word, "_GLIBCXX_USE_CXX11_ABI=")) cxx11 = !ends_with(word, "=0");
  }
  return cxx11;
}

void read_include_dirs(const Inputs& inputs, Toolchain& toolchain) {
  const auto add = [&](Strings& directories, const char* flag) {
    for (const auto& directory : flag_values(toolchain.command, flag))
      add_once(directories, inputs.path(directory));
  };
  Strings& system = toolchain.system_include_dirs;
  add(system, "-isystem");
  append(system, inputs.paths(inputs.environment("CPLUS_INCLUDE_PATH")));
  add(toolchain.include_dirs, "-I");
  append(toolchain.include_dirs, inputs.paths(inputs.environment("CPATH")));
  append(system, split(language_variable(inputs, "IMPLICIT_INCLUDE_DIRECTORIES"), ";"));
  add(system, "-idirafter");
}

}  // namespace

std::string language_variable(const Inputs& inputs, const std::string& suffix) {
  const std::string value = inputs.variable("CMAKE_CXX_" + suffix);
  return value.empty() ? inputs.variable("CMAKE_C_" + suffix) : value;
}

Toolchain read_toolchain(const Inputs& inputs) {
  Host& host = inputs.host();
  Toolchain toolchain;
  toolchain.command = compile_command(inputs);
  const Strings& command = toolchain.command;
  toolchain.compiler =
      contains(command[0], "/") ? inputs.path(command[0]) : inputs.program(command[0]);

  // A compiler that could not be asked still tells much by its name: x86_64-conda-linux-gnu-c++.
  std::string name = name_of(command[0]);
  const std::string prefix = prefix_of(parent_of(toolchain.compiler));
  const bool is_private = !prefix.empty() && !is_system_prefix(prefix);
  if (is_private && !contains(name, "-")) name = name_of(host.real_path(toolchain.compiler));
  const std::string triplet =
      architecture_named(name).empty() ? "" : name.substr(0, name.rfind('-'));

  const std::string native = machine_architecture(host);
  const std::string multiarch = inputs.variable("CMAKE_LIBRARY_ARCHITECTURE");
  std::string target;
  for (const auto& clue : {language_variable(inputs, "COMPILER_TARGET"),
                           option_value(command, "--target"), option_value(command, "-target"),
                           multiarch, triplet, inputs.variable("CMAKE_SYSTEM_PROCESSOR"), native}) {
    if (architecture_named(target).empty()) target = clue;
  }
  toolchain.architecture = architecture_named(target);
  if (toolchain.architecture == "x86_64" &&
      (inputs.variable("CMAKE_SIZEOF_VOID_P") == "4" || has(command, "-m32"))) {
    toolchain.architecture = "i386";
  }
  toolchain.multiarch =
      architecture_named(multiarch) == toolchain.architecture && !multiarch.empty()
          ? multiarch
          : multiarch_name(toolchain.architecture.empty() ? native : toolchain.architecture);
  toolchain.is_cross = !toolchain.architecture.empty() && toolchain.architecture != native;

  const std::string system = lower(inputs.variable("CMAKE_SYSTEM_NAME"));
  toolchain.is_linux = !contains(target, "mingw") && !contains(target, "windows") &&
                       !contains(target, "-apple-") && !contains(target, "bsd") &&
                       (system.empty() || contains(system, "linux"));

  const std::string own_dir = triplet.empty() || prefix.empty() ? "" : join_path(prefix, triplet);
  toolchain.sysroot = read_sysroot(inputs, command, own_dir.empty() ? "" : own_dir + "/sysroot");
  if (toolchain.sysroot == "/") toolchain.sysroot.clear();
  toolchain.link_directories =
      inputs.paths(language_variable(inputs, "IMPLICIT_LINK_DIRECTORIES"), ";");
  if (toolchain.link_directories.empty()) {
    toolchain.link_directories = inputs.paths(inputs.environment("LIBRARY_PATH"));
    if (!own_dir.empty()) toolchain.link_directories.push_back(own_dir + "/lib");
    if (is_private)
      append(toolchain.link_directories, library_dirs_of(host, prefix, toolchain.multiarch));
  }

  read_include_dirs(inputs, toolchain);
  toolchain.link_flags = read_link_flags(command);
  toolchain.links_cxx =
      !inputs.variable("CMAKE_CXX_COMPILER").empty() || inputs.variable("CMAKE_C_COMPILER").empty();
  toolchain.cxx11_abi = uses_cxx11_abi(inputs, command);
  toolchain.sets_run_path = !inputs.variable("CMAKE_BINARY_DIR").empty() &&
                            !inputs.cmake_flag("CMAKE_SKIP_RPATH") &&
                            !inputs.cmake_flag("CMAKE_SKIP_BUILD_RPATH");
  toolchain.builds_shared = inputs.cmake_flag("BUILD_SHARED_LIBS");
  toolchain.allows_fixed_position =
      !toolchain.builds_shared &&
      !inputs.cmake_flag("CMAKE_POSITION_INDEPENDENT_CODE",
                         !has(command, "-no-pie") && !has(command, "-static"));
  return toolchain;
}

Strings toolchain_input_names() {
  Strings names = split(
      "CMAKE_SYSTEM_NAME CMAKE_SYSTEM_PROCESSOR CMAKE_LIBRARY_ARCHITECTURE CMAKE_SIZEOF_VOID_P "
      "CMAKE_SYSROOT CMAKE_SYSROOT_LINK CMAKE_EXE_LINKER_FLAGS CMAKE_POSITION_INDEPENDENT_CODE "
      "BUILD_SHARED_LIBS CMAKE_SKIP_RPATH CMAKE_SKIP_BUILD_RPATH _GLIBCXX_USE_CXX11_ABI "
      "GLIBCXX_USE_CXX11_ABI CMAKE_SOURCE_DIR CMAKE_BINARY_DIR ClusterDetect__DIRECTORY_FLAGS "
      "ClusterDetect__STARTED_IN",
      " ");
  for (const char* suffix : {"COMPILER", "COMPILER_ARG1", "COMPILER_ID", "COMPILER_TARGET", "FLAGS",
                             "IMPLICIT_INCLUDE_DIRECTORIES", "IMPLICIT_LINK_DIRECTORIES"}) {
    names.push_back(std::string("CMAKE_CXX_") + suffix);
    names.push_back(std::string("CMAKE_C_") + suffix);
  }
  return names;
}

}  // namespace clusterdetect
