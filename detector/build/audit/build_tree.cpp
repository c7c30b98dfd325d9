#include "build/audit/build_tree.h"

#include <algorithm>
#include <set>

#include "build/compiler_setup.h"
#include "core/base/error.h"
#include "core/base/path.h"
#include "process/run.h"

namespace clusterdetect {
namespace {

constexpr std::size_t kLargestListing = std::size_t{1} << 30U;

std::string whole_file(const std::string& path) {
  File file(path);
  return file.read(0, file.size());
}

std::string from(const std::string& directory, const std::string& path) {
  return tidy_path(starts_with(path, "/") ? path : directory + "/" + path);
}

bool is_compiler(const std::string& program) {
  const std::string name = name_of(program);
  return compiler_prefix(name) || has({"nvcc", "hipcc", "CC", "ftn"}, name) ||
         (starts_with(name, "mpi") && !starts_with(name, "mpiexec") && name != "mpirun");
}

// A line of a build file is several commands with && between them.
void add_shell_line(std::string_view line, std::string directory, BuildTree& tree) {
  Strings words = shell_words(line);
  words.emplace_back("&&");
  for (auto start = words.begin(); start != words.end();) {
    const auto end = std::find(start, words.end(), "&&");
    const auto program = std::find_if_not(start, end, is_launcher);
    start = std::next(end);
    if (end - program < 2) continue;
    const std::string name = name_of(*program);
    if (name == "cd") {
      directory = from(directory, program[1]);
    } else if (is_compiler(name)) {
      if (tree.compiler.empty() && compiler_prefix(name)) tree.compiler = *program;
      tree.commands.push_back({directory, Caller::kDriver, {program + 1, end}, {}});
    } else if ((name == "ar" || contains(name, "-ar")) && end - program > 3) {
      for (auto object = program + 3; object != end; ++object)
        tree.archives[from(directory, program[2])].push_back(from(directory, *object));
    }
  }
}

CommandResult ask_ninja(const BuildTree& tree, const Strings& tool) {
  Command command = {
      {tree.ninja, "-C", tree.directory, "-t"}, std::chrono::seconds(120), kLargestListing};
  append(command.words, tool);
  return run_command(command);
}

void read_ninja_tree(const Inputs& inputs, BuildTree& tree) {
  for (const auto& name :
       {std::string("ninja"), std::string("ninja-build"), tree.cache["CMAKE_MAKE_PROGRAM"]}) {
    if (tree.ninja.empty() && !name.empty()) tree.ninja = inputs.program(name);
  }
  if (tree.ninja.empty())
    throw InputError("reading " + tree.directory +
                     "/build.ninja takes ninja, which is not on PATH");
  const CommandResult listed = ask_ninja(tree, {"commands"});
  if (!listed.succeeded()) {
    throw InputError("ninja cannot read " + tree.directory + ": " +
                     printable(listed.output.empty() ? listed.ending() : listed.output, 400));
  }
  const std::string_view text = listed.output;
  for (std::size_t at = 0, end = 0; (end = text.find('\n', at)) != std::string_view::npos;
       at = end + 1)
    add_shell_line(text.substr(at, end - at), tree.directory, tree);
}

// Each target has its rules in build.make, their flags in flags.make, and its link in link.txt.
void read_makefile_tree(BuildTree& tree) {
  for (const auto& target :
       split(whole_file(tree.directory + "/CMakeFiles/TargetDirectories.txt"), "\n")) {
    Variables flags;
    for (const auto& line : split(whole_file(target + "/flags.make"), "\n")) {
      const auto equals = line.find(" =");
      if (line[0] != '#' && equals != std::string::npos)
        flags["$(" + line.substr(0, equals) + ")"] = line.substr(equals + 2);
    }
    for (auto line : split(whole_file(target + "/build.make"), "\n")) {
      if (!contains(line, "_INCLUDES)") || !contains(line, " -c ")) continue;
      for (const auto& [name, value] : flags) line = replace_all(line, name, value);
      add_shell_line(line, tree.directory, tree);
    }
    for (const auto& line : split(whole_file(target + "/link.txt"), "\n"))
      add_shell_line(line, parent_of(parent_of(target)), tree);
  }
}

// A file that is newer than the log was rebuilt without `detect run`, so the log does not describe
// it.
void read_logs(Host& host, const std::string& state_directory, BuildTree& tree) {
  constexpr std::uint64_t kLinkSeconds = 5;
  std::multimap<std::uint64_t, std::string> logs;
  for (const auto& name : host.list(plans_in(state_directory))) {
    const std::string log = log_file_in(join_path(plans_in(state_directory), name));
    logs.emplace(host.modified_at(log), log);
  }
  const std::string real = host.real_path(tree.directory);
  for (const auto& [written, log] : logs) {
    for (auto& command : parse_log(whole_file(log))) {
      const std::string output = command.parsed().output;
      if (is_within(host.real_path(parent_of(output)), real) && host.is_file(output) &&
          host.modified_at(output) <= written + kLinkSeconds)
        tree.commands.push_back(std::move(command));
    }
  }
  tree.commands = latest_commands(std::move(tree.commands));
}

}  // namespace

BuildTree read_build_tree(const Inputs& inputs, const std::string& directory,
                          const std::string& state_directory) {
  Host& host = inputs.host();
  BuildTree tree;
  tree.directory = directory;
  for (const auto& line : split(whole_file(directory + "/CMakeCache.txt"), "\n")) {
    const auto equals = line.find('=');
    if (line[0] != '#' && line[0] != '/' && equals != std::string::npos)
      tree.cache[line.substr(0, std::min(line.find(':'), equals))] = line.substr(equals + 1);
  }
  if (host.is_file(directory + "/build.ninja")) {
    tree.kind = TreeKind::kNinja;
    read_ninja_tree(inputs, tree);
  } else if (host.is_file(directory + "/CMakeFiles/TargetDirectories.txt")) {
    tree.kind = TreeKind::kCMakeMakefiles;
    read_makefile_tree(tree);
  } else {
    read_logs(host, state_directory, tree);
    if (!tree.commands.empty()) tree.kind = TreeKind::kRecorded;
  }
  return tree;
}

std::vector<BuildCommand> latest_commands(std::vector<BuildCommand> commands) {
  std::set<std::string> outputs;
  std::vector<BuildCommand> latest;
  for (auto command = commands.rbegin(); command != commands.rend(); ++command) {
    if (outputs.insert(command->parsed().output).second) latest.push_back(std::move(*command));
  }
  std::reverse(latest.begin(), latest.end());
  return latest;
}

std::map<std::string, Strings> recorded_dependencies(Host& host, const BuildTree& tree,
                                                     const Strings& objects) {
  std::map<std::string, Strings> dependencies;
  Strings tool = {"deps"};
  for (const auto& object : objects) {
    if (!host.is_file(object)) continue;
    if (tree.kind == TreeKind::kNinja && is_within(object, tree.directory) && tool.size() < 2000)
      tool.push_back(object.substr(tree.directory.size() + 1));
    if (!host.is_file(object + ".d")) continue;
    dependencies[object] = shell_words(replace_all(whole_file(object + ".d"), "\\\n", " "));
  }
  if (tool.size() == 1) return dependencies;
  std::string object;
  for (const auto& line : split(ask_ninja(tree, tool).output, "\n")) {
    if (const auto mark = line.find(": #deps"); mark != std::string::npos) {
      object = from(tree.directory, line.substr(0, mark));
    } else if (!object.empty() && !contains(line, ": deps not found")) {
      dependencies[object].push_back(line);
    }
  }
  return dependencies;
}

}  // namespace clusterdetect
