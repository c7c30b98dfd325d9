#include "build/injection.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/path.h"
#include "report/installation.h"
#include "report/shell.h"

namespace clusterdetect {
namespace {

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

bool is_cmake(const std::string& program) {
  return program == "cmake" || program == "cmake3";
}

// CMake has arranged all of such a build when it was configured.
bool builds_cmake_tree(Host& host, const Strings& command, const Strings& directories) {
  const bool changes_directory = std::any_of(
      command.begin(), command.end(), [](const auto& word) { return starts_with(word, "-C"); });
  return is_make(name_of(command[0])) &&
         host.is_file((changes_directory ? directories.front() : directories.back()) +
                      "/CMakeCache.txt");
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
      return fmt::format("setup.py may not configure {} again; to force that, type: rm {}", build,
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
  const auto ours = injection.environment.find(name);
  const std::string old =
      ours != injection.environment.end() ? ours->second : host.env(name).value_or("");
  injection.environment[name] = old.empty() ? start : start + separator + old;
}

// No single method reaches every cmake that a build may start, so all three are used.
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

// hook_cache.cmake reads these. A -D stays in the cache as any does, but --require, --with and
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

// The build need not ask for any package, so only what the user has demanded can stop it.
Report detect_for_compiler(const Session& session, const Strings& command) {
  Variables variables = session.variables();
  const Inputs inputs(*session.host(), {});
  const Strings known = input_names();
  std::map<std::string, std::string> compilers = {{"CC", inputs.environment("CC")},
                                                  {"CXX", inputs.environment("CXX")}};
  // make and configure take settings as arguments.
  for (const auto& word : command) {
    const std::string name = word.substr(0, word.find('='));
    if (name == word) continue;
    if (has(known, name) && !starts_with(name, "USE_"))
      variables.emplace(name, word.substr(name.size() + 1));
    if (compilers.count(name) > 0) compilers[name] = word.substr(name.size() + 1);
  }
  const std::string& compiler = compilers[compilers["CXX"].empty() ? "CC" : "CXX"];
  if (!compiler.empty() && compiler != inputs.environment("CXX"))
    variables.emplace("CMAKE_CXX_COMPILER", join(shell_words(compiler), ";"));
  Scope scope;
  scope.switches = SwitchUse::kIgnore;
  scope.for_stock_module = scope.answers_lookups = true;
  for (const auto& package : all_packages()) {
    // A package that only its Config file leads to has nothing to give these builds.
    if (package.kind != PackageKind::kFramework) scope.packages.push_back(package.name);
  }
  Report report = session.with_variables(variables).detect(Depth::kFirstUsable, {}, scope);
  if (session.variables().empty()) report.bad_inputs.clear();
  return report;
}

void reach_compiler(const Session& session, const std::string& state_directory,
                    Injection& injection) {
  Host& host = *session.host();
  const Report& report = injection.report.emplace(detect_for_compiler(session, injection.command));
  injection.setup = plan_compiler_setup(host, report, injection.command,
                                        state_directory_for(host, state_directory));
  injection.command = injection.setup.command;
  append(injection.remarks, injection.setup.remarks);
  for (const auto& [name, addition] : injection.setup.environment) {
    // A -D of the user's has come first.
    if (!injection.environment.emplace(name, addition.value).second) continue;
    injection.environment["CLUSTERDETECT_CHANGED"] += name + ";";
    injection.environment["CLUSTERDETECT_NEW_" + name] = addition.ours;
    if (!addition.replaced.empty())
      injection.environment["CLUSTERDETECT_OLD_" + name] = addition.replaced;
  }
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
  const bool is_cmake_itself = is_cmake(name_of(command[0]));
  Injection injection;
  injection.command = is_cmake_itself ? with_cmake_hook(command) : command;
  add_once(injection.remarks, advice_on_old_tree(host, command, directories));
  const bool configures = injection.command != command;
  pass_options(session.variables(), configures, injection);
  if (!is_cmake_itself && !builds_cmake_tree(host, command, directories))
    reach_compiler(session, state_directory, injection);
  if (!configures) reach_cmake_below(host, injection);
  return injection;
}

void withdraw_compiler_setup() {
  const auto variable = [](const std::string& name) { return Machine().env(name).value_or(""); };
  for (const auto& name : split(variable("CLUSTERDETECT_CHANGED"), ";")) {
    const std::string rest = replace_all(variable(name), variable("CLUSTERDETECT_NEW_" + name),
                                         variable("CLUSTERDETECT_OLD_" + name));
    rest.empty() ? ::unsetenv(name.c_str()) : ::setenv(name.c_str(), rest.c_str(), 1);
  }
  ::unsetenv("CLUSTERDETECT_CHANGED");
}

}  // namespace clusterdetect
