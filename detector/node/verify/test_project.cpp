#include "node/verify/test_project.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "core/base/path.h"
#include "node/framework/reading.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

// Gives an empty name, and leaves errno set, if it cannot be made.
std::string make_project(const std::string& parent, const Variables& files) {
  std::string directory = fs::absolute(join_path(parent, "detect-verify.XXXXXX")).string();
  if (::mkdtemp(directory.data()) == nullptr) return {};
  // A file that a full disk cuts short makes the build fail, which is reported.
  for (const auto& [name, text] : files) std::ofstream(join_path(directory, name)) << text;
  return directory;
}

CommandResult run_cmake(const Gatherer& gatherer, Strings words) {
  return run_command(
      {std::move(words), std::max<std::chrono::milliseconds>(4 * gatherer.timeout(), 60s)});
}

// The lines of a log that tell most about a failure.
Strings error_excerpt(std::string_view log) {
  Strings all = split(without_escapes(log.substr(0, 65536)), "\n");
  const auto is_filler = [](const std::string& line) {
    return lower(line) == upper(line) || line.size() > 400 || starts_with(line, "verify-") ||
           starts_with(line, "-- ");
  };
  all.erase(std::remove_if(all.begin(), all.end(), is_filler), all.end());
  auto first = std::find_if(all.begin(), all.end(), [](const std::string& line) {
    return contains(lower(line), "error") || contains(line, "undefined") || contains(line, "ld: ");
  });
  if (first == all.end()) first = all.begin();
  return {first, first + std::min<std::ptrdiff_t>(4, all.end() - first)};
}

Verdict& add_log(Verdict& verdict, const CommandResult& finished) {
  if (finished.termination == CommandResult::Termination::kNotStarted) return verdict;
  for (const auto& line : error_excerpt(finished.output)) verdict.note("> " + line);
  verdict.raw_output = tail_of(finished.output);
  return verdict;
}

}  // namespace

TestProject::~TestProject() {
  std::error_code ignored;
  if (!directory_.empty()) fs::remove_all(directory_, ignored);
}

Verdict TestProject::configure(Gatherer& gatherer) {
  Host& host = gatherer.host();
  Verdict verdict;
  cmake_ = find_tool(host, "cmake");
  if (cmake_.empty()) return verdict.error("cmake is not on PATH", "install CMake 3.21 or later");
  const ProjectSources sources = sources_();
  const std::string parent = env_value(host, "TMPDIR").empty() ? "/tmp" : env_value(host, "TMPDIR");
  directory_ = make_project(parent, sources.files);
  if (directory_.empty()) {
    return verdict.error(
        fmt::format("cannot make a directory in {}: {}", parent, std::strerror(errno)),
        "set TMPDIR to a writable directory");
  }
  Strings words = {cmake_, "-S", directory_, "-B", directory_ + "/build", "--no-warn-unused-cli"};
  if (!host.env("CMAKE_GENERATOR") && !find_tool(host, "ninja").empty())
    words.emplace_back("-GNinja");
  for (const auto& [name, value] : definitions_)
    words.push_back(fmt::format("-D{}={}", name, value));
  words.push_back("-DClusterDetect_DIR=" + sources.module_directory);
  const CommandResult finished = run_cmake(gatherer, words);
  if (!finished.succeeded()) {
    return add_log(verdict.error("configuring the test programs: cmake " + finished.ending(),
                                 "install a C++ compiler and make or ninja, or name one with CXX"),
                   finished);
  }
  answers_ =
      parse_assignments(File(directory_ + "/build/answers.txt").read_to_end(Host::kTextLimit));
  return verdict;
}

Verdict TestProject::compile(Gatherer& gatherer, const std::string& package,
                             const std::string& name) {
  Host& host = gatherer.host();
  if (host.is_rooted() || host.is_replay())
    return skipped("nothing is built under --root or --replay");
  const Outcome* outcome = gatherer.get<Detection>().report.outcome(lower(package));
  const bool is_found = outcome != nullptr && outcome->chosen;
  const bool only_cmake_knows = has_toolchain_file(host);
  if (!is_found && !only_cmake_knows) {
    return skipped(outcome == nullptr
                       ? package + " was not looked for"
                       : fmt::format("no usable {}: {}", package, outcome->refusal.detail));
  }
  if (!configured_) configured_ = configure(gatherer);
  if (!configured_->findings.empty()) return *configured_;
  if (answers_[package] != "TRUE")
    return skipped(fmt::format("no {} is usable with this toolchain", package));

  const CommandResult finished =
      run_cmake(gatherer, {cmake_, "--build", directory_ + "/build", "--target", "verify_" + name});
  Verdict verdict;
  if (!finished.succeeded()) {
    return add_log(
        verdict.add(finished.termination == CommandResult::Termination::kExited ? Status::kFail
                                                                                : Status::kError,
                    fmt::format("a program that uses {} does not build: cmake {}", package,
                                finished.ending())),
        finished);
  }
  const bool names_library = is_found && !only_cmake_knows && !outcome->chosen->library.empty();
  return verdict.pass("compiles and links" +
                      (names_library ? " with " + outcome->chosen->library : ""));
}

const Verdict& TestProject::build(Gatherer& gatherer, const std::string& package,
                                  const std::string& name) {
  if (built_.count(name) == 0) built_.emplace(name, compile(gatherer, package, name));
  return built_.at(name);
}

std::optional<Verdict> TestProject::why_cannot_run(Gatherer& gatherer, const std::string& package,
                                                   const std::string& name) {
  const Verdict& built = build(gatherer, package, name);
  if (built.status() != Status::kPass) return built;
  if (answers_["cross"] == "TRUE" || gatherer.get<Detection>().report.toolchain.is_cross) {
    return skipped("a cross build is only linked");
  }
  return {};
}

bool TestProject::has_toolchain_file(Host& host) const {
  return host.env("CMAKE_TOOLCHAIN_FILE") || definitions_.count("CMAKE_TOOLCHAIN_FILE") > 0;
}

std::string TestProject::program(const std::string& name) const {
  return directory_ + "/build/verify_" + name;
}

std::string TestProject::new_directory(const std::string& name) const {
  std::string path = join_path(directory_, name);
  fs::create_directory(path);
  return path;
}

Verdict judge_program(const std::string& who, const CommandResult& finished) {
  Verdict verdict;
  Strings said;
  for (const auto& line : split(finished.output, "\n")) {
    for (const Status status : {Status::kPass, Status::kFail, Status::kSkip}) {
      const std::string mark = fmt::format("verify-{}: ", status_word(status));
      const auto at = line.find(mark);  // a launcher may put the rank in front
      if (at == std::string::npos || said.size() > 64 || has(said, line.substr(at))) continue;
      said.push_back(line.substr(at));
      verdict.add(status, line.substr(at + mark.size()));
    }
  }
  if (verdict.status() == Status::kFail) {
    verdict.raw_output = tail_of(finished.output);
  } else if (finished.termination == CommandResult::Termination::kNotStarted) {
    verdict.error(who + " " + finished.ending(),
                  "set TMPDIR to a directory that is not mounted noexec");
  } else if (!finished.succeeded()) {
    add_log(verdict.fail(who + " " + finished.ending()), finished);
  } else if (said.empty()) {
    add_log(verdict.fail(who + " ended without running the test"), finished);
  }
  return verdict;
}

}  // namespace clusterdetect
