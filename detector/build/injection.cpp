#include "build/injection.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "build/bundle.h"
#include "core/base/path.h"
#include "report/installation.h"
#include "report/shell.h"

namespace clusterdetect {
namespace {

namespace fs = std::filesystem;

enum class Tool { kCMake, kCMakeBelow, kMeson, kOther };

std::string cache_hook() {
  return module_directory() + "/detail/hook_cache.cmake";
}

// The directories that a command may be about.
Strings directories_of(const Inputs& inputs, const Strings& command) {
  Strings directories;
  for (std::size_t i = 1; i < command.size(); ++i) {
    const std::string& word = command[i];
    const std::string path =
        inputs.path(starts_with(word, "-C") ? word.substr(2) : word.substr(0, word.find('[')));
    if (inputs.host().is_directory(path)) directories.push_back(path);
    if (name_of(word) == "setup.py") directories.push_back(parent_of(path));
  }
  directories.push_back(inputs.host().working_directory());
  return directories;
}

bool is_make(const std::string& program) {
  return has({"make", "gmake", "ninja"}, program);
}

Tool tool_of(Host& host, const std::string& program, const Strings& directories) {
  if (program == "cmake" || program == "cmake3") return Tool::kCMake;
  if (program == "meson") return Tool::kMeson;
  for (const auto& directory : directories) {
    const auto holds = [&](const char* name) { return host.is_file(join_path(directory, name)); };
    if (holds("CMakeCache.txt") || (!is_make(program) && holds("CMakeLists.txt")))
      return Tool::kCMakeBelow;
    if (!is_make(program) && holds("meson.build")) return Tool::kMeson;
  }
  return Tool::kOther;
}

// Some tools never look again at a tree that is configured.
std::string advice_on_old_tree(Host& host, const Strings& command, const Strings& directories) {
  const std::string program = name_of(command[0]);
  const auto is_unaware = [&host](const std::string& tree) {
    const auto cache = host.read_text(join_path(tree, "CMakeCache.txt"));
    return cache && !contains(*cache, "hook_before.cmake") && !contains(*cache, "ClusterDetect__");
  };
  const bool is_setup_py = std::any_of(command.begin(), command.end(), [](const std::string& word) {
    return name_of(word) == "setup.py";
  });
  for (const auto& directory : directories) {
    const std::string tree = shell_quote(directory);
    if ((is_make(program) || has(command, "--build")) && is_unaware(directory)) {
      return fmt::format(
          "{} was configured without ClusterDetect, and this command will not configure it again; "
          "first type: detect run -- cmake {}",
          directory, tree);
    }
    const std::string build = join_path(directory, "build");
    if ((is_setup_py || has(command, "install")) && !has(command, "--cmake") &&
        host.is_file(join_path(directory, "setup.py")) && is_unaware(build) &&
        (host.is_file(build + "/build.ninja") || host.is_file(build + "/Makefile"))) {
      return fmt::format("setup.py may not configure {} again; to make it, type: rm {}", build,
                         shell_quote(build + "/CMakeCache.txt"));
    }
    if (host.is_file(join_path(directory, "meson-private/coredata.dat")) && has(command, "setup") &&
        !has(command, "--wipe")) {
      return fmt::format(
          "Meson keeps the environment that {} was first set up in; to start afresh, type: rm -r "
          "{}",
          directory, tree);
    }
  }
  return {};
}

void prepend(Injection& injection, Host& host, const std::string& name, const std::string& start,
             const char* separator) {
  const std::string old = host.env(name).value_or("");
  injection.environment[name] = old.empty() ? start : start + separator + old;
}

// No one way reaches every cmake that a build may start, so all three are laid.
void reach_cmake_below(Host& host, Injection& injection) {
  const Inputs inputs(host, {});
  if (!inputs.program("cmake").empty() && !contains(shim_directory(), ":"))
    prepend(injection, host, "PATH", shim_directory(), ":");
  if (inputs.environment("CMAKE_TOOLCHAIN_FILE").empty())
    injection.environment["CMAKE_TOOLCHAIN_FILE"] = toolchain_hook();
  if (shell_quote(cache_hook()) == cache_hook()) {
    injection.environment["CMAKE_ARGS"] =
        trim(inputs.environment("CMAKE_ARGS") + " -C" + cache_hook());
  }
}

// run/options.cmake reads these. A -D stays in the cache as any does, but --require, --with and
// --profile hold only until the next `detect run`.
void pass_options(const Variables& variables, bool is_cmake_itself, Injection& injection) {
  for (const auto& [name, value] : variables) {
    if (has({"ClusterDetect_REQUIRE", "ClusterDetect_PACKAGES", "ClusterDetect_PROFILE"}, name)) {
      injection.environment[upper(name)] = value;
    } else if (is_cmake_itself) {
      injection.command.insert(injection.command.begin() + 1, fmt::format("-D{}={}", name, value));
    } else {
      injection.environment[name] = value;
      injection.environment["CLUSTERDETECT_DEFINITIONS"] += name + ";";
    }
  }
}

// Build trees refer to the bundle for good, so it is named by what it holds and never changes.
std::string bundle_directory_for(Host& host, const Report& report, std::string state_directory) {
  if (state_directory.empty()) {
    const std::string state = host.env("XDG_STATE_HOME").value_or("");
    const std::string home = host.env("HOME").value_or("");
    state_directory = !state.empty()                      ? state + "/ClusterDetect"
                      : ::access(home.c_str(), W_OK) == 0 ? home + "/.local/state/ClusterDetect"
                                                          : ".clusterdetect";
  }
  std::string contents;
  for (const auto& [name, text] : bundle_files(report, read_template)) contents += name + text;
  return fmt::format("{}/{:016x}", tidy_path(fs::absolute(state_directory).string()),
                     std::hash<std::string>()(contents));
}

void reach_compiler(Host& host, Tool tool, Injection& injection) {
  BuildEnvironment needs = build_environment(*injection.report, injection.bundle_directory);
  injection.environment.merge(needs.values);
  for (const auto& [name, entries] : needs.search_paths)
    prepend(injection, host, name, join(entries, ":"), ":");
  // Meson keeps these for the next `ninja`. A Makefile's `LDFLAGS ?=` would lose its own.
  if (tool != Tool::kMeson) return;
  const auto flags = [](const char* flag, const Strings& directories) {
    std::string text;
    for (const auto& directory : directories) text += " " + shell_quote(flag + directory);
    return text;
  };
  prepend(injection, host, "CPPFLAGS", std::string(trim(flags("-I", needs.search_paths["CPATH"]))),
          " ");
  prepend(injection, host, "LDFLAGS",
          flags("-L", needs.search_paths["LIBRARY_PATH"]).substr(1) +
              flags("-Wl,-rpath,", needs.search_paths["LD_RUN_PATH"]),
          " ");
}

}  // namespace

std::string shim_directory() {
  return parent_of(parent_of(own_program())) + "/libexec/ClusterDetect/shim";
}

std::string toolchain_hook() {
  return module_directory() + "/detail/run/toolchain.cmake";
}

Strings with_cmake_hook(Strings command) {
  const auto is_other_mode = [](const std::string& word) {
    return has({"--build", "--install", "--open", "--workflow", "--find-package",
                "--system-information", "--version", "-version", "-E", "-P", "-N", "-h"},
               word) ||
           starts_with(word, "--help") || starts_with(word, "--list-presets");
  };
  if (command.size() > 1 && std::none_of(command.begin() + 1, command.end(), is_other_mode)) {
    // Last, so that it sees the user's own -D and -C.
    command.erase(std::remove(command.begin(), command.end(), "-C" + cache_hook()), command.end());
    command.push_back("-C" + cache_hook());
  }
  return command;
}

Injection plan_injection(const Session& session, const Strings& command,
                         const std::string& state_directory) {
  Host& host = *session.host();
  const Strings directories = directories_of(Inputs(host, {}), command);
  const Tool tool = tool_of(host, name_of(command[0]), directories);
  Injection injection;
  injection.command = tool == Tool::kCMake ? with_cmake_hook(command) : command;
  add_once(injection.remarks, advice_on_old_tree(host, command, directories));
  const bool configures = injection.command != command;
  pass_options(session.variables(), configures, injection);
  if (!configures) reach_cmake_below(host, injection);
  if (tool == Tool::kMeson || tool == Tool::kOther) {
    injection.report = session.detect(Depth::kFirstUsable);
    injection.bundle_directory = bundle_directory_for(host, *injection.report, state_directory);
    Injection for_compiler = injection;
    for_compiler.environment.clear();
    reach_compiler(host, tool, for_compiler);
    // Should CMake be underneath after all, hook_project.cmake puts these back as they were.
    for (const auto& [name, value] : for_compiler.environment) {
      injection.environment[name] = value;
      injection.environment["CLUSTERDETECT_CHANGED"] += name + ";";
      if (const auto old = host.env(name))
        injection.environment["CLUSTERDETECT_OLD_" + name] = *old;
    }
  }
  return injection;
}

}  // namespace clusterdetect
