// Runs in a compiler's or linker's place, under the name of a link in a plan's directory. It edits
// the command line, and then becomes the real program. See build/compiler/plan.h.
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "build/compiler/edit.h"
#include "build/compiler/journal.h"
#include "core/base/path.h"
#include "process/foreground.h"

namespace clusterdetect {
namespace {

std::string variable(const char* name) {
  return Machine().env(name).value_or("");
}

// Takes our directories out of the search paths, so that the real program does not call us again.
void leave_environment(const Plan& plan) {
  for (const char* name :
       {"PATH", "COMPILER_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    const std::string list = variable(name) + ":";
    if (!contains(list, plan.directory) && !contains(list, plan.views)) continue;
    Strings kept;  // empty entries too, which mean the working directory
    for (std::size_t at = 0, end = 0; (end = list.find(':', at)) != std::string::npos;
         at = end + 1) {
      std::string entry = list.substr(at, end - at);
      if (!is_within(entry, plan.directory) && !is_within(entry, plan.views))
        kept.push_back(std::move(entry));
    }
    kept.empty() ? ::unsetenv(name) : ::setenv(name, join(kept, ":").c_str(), 1);
  }
}

// CPPFLAGS and LDFLAGS do our work only where we are not called.
Strings without_our_flags(const Plan& plan, const Strings& words) {
  Strings kept;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "-isystem" && i + 1 < words.size() && is_within(words[i + 1], plan.views)) {
      ++i;
    } else if (!starts_with(word, "-isystem" + plan.views + "/") &&
               !starts_with(word, "-specs=" + plan.directory + "/")) {
      kept.push_back(word);
    }
  }
  return kept;
}

std::string first_program(const Strings& directories, const Strings& names) {
  for (const auto& name : names) {
    for (const auto& directory : directories) {
      std::string path = join_path(directory, name);
      if (::access(path.c_str(), X_OK) == 0) return path;
    }
  }
  return names.back();
}

// GCC has collect2 in its own directories. Clang would have taken the ld of its target from PATH.
std::string real_linker(const Plan& plan, const std::string& name, const CommandLine& line) {
  if (name != "ld") return first_program(split(variable("COMPILER_PATH"), ":"), {name, "ld"});
  Strings names;
  if (name_of(line.sysroot) == "sysroot") names.push_back(name_of(parent_of(line.sysroot)) + "-ld");
  for (const auto& [architecture, emulation] : kEmulations) {
    if (emulation != plan.emulation && line.has_flag(emulation))
      names.push_back(std::string(architecture) + "-linux-gnu-ld");
  }
  names.emplace_back("ld");
  return first_program(split(variable("COMPILER_PATH") + ":" + variable("PATH"), ":"), names);
}

// A line that came from a response file may be too long to be passed in any other way.
Strings as_passed(const Strings& words) {
  std::string text;
  for (const auto& word : words)
    text += '"' + replace_all(replace_all(word, "\\", "\\\\"), "\"", "\\\"") + "\"\n";
  const int file = text.size() < (128U << 10U) ? -1 : ::memfd_create("arguments", 0);
  if (file < 0 || ::write(file, text.data(), text.size()) != static_cast<ssize_t>(text.size()))
    return words;
  return {"@/proc/self/fd/" + std::to_string(file)};
}

[[noreturn]] void stand_in(const std::string& called, const Strings& given) {
  const std::string directory = Machine().working_directory();
  const std::string link = tidy_path(starts_with(called, "/") ? called : directory + "/" + called);
  const std::string name = name_of(link);
  const std::string role = name_of(parent_of(link));
  File file(parent_of(parent_of(link)) + "/plan");
  if (file.error() != 0) {
    (void)std::fprintf(stderr,
                       "%s belongs to `detect run`, but its files are gone; configure again\n",
                       link.c_str());
    std::_Exit(127);
  }
  Plan plan = parse_plan(file.read(0, file.size()));
  plan.directory = parent_of(parent_of(link));
  leave_environment(plan);

  Strings arguments = without_our_flags(plan, given);
  Strings command = {name};
  auto known = plan.compilers.find(role + "/" + name);
  if (role == "bin" && is_launcher(name) && !arguments.empty()) {
    // In front of a compiler cache, so that it sees the flags that we add.
    known = compiler_prefix(arguments[0]) ? plan.compilers.find("bin/" + name_of(arguments[0]))
                                          : plan.compilers.end();
    command.push_back(is_within(arguments[0], plan.directory) ? name_of(arguments[0])
                                                              : arguments[0]);
    arguments.erase(arguments.begin());
  } else if (known != plan.compilers.end() && !known->second.empty()) {
    command = known->second;
  }
  CommandLine line(arguments, directory, role == "linker" ? Caller::kLinker : Caller::kDriver);
  if (role == "linker") command = {real_linker(plan, name, line)};
  if (known != plan.compilers.end() && !line.output.empty()) {
    const Edit edit = edit_command(plan, line);
    if (!line.links) note_own_headers(plan.directory, line.output, edit.own_headers);
    if (line.links) note_substitutes(plan.directory, line.output, edit.substitutes);
    log_command(plan.directory, line, directory, edit.missing);
    if (edit.is_changed) arguments = as_passed(line.words());
  }
  append(command, arguments);
  exec(command);
}

}  // namespace
}  // namespace clusterdetect

int main(int argc, char** argv) {
  // argv[0] is often a bare name, but the kernel has the path that was called.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto* called = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
  try {
    clusterdetect::stand_in(called, {argv + std::min(argc, 1), argv + argc});
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "detect: %s\n", error.what());
  }
  return EXIT_FAILURE;
}
