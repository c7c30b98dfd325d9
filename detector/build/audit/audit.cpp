#include "build/audit/audit.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "build/compiler_setup.h"
#include "core/base/error.h"
#include "core/base/path.h"
#include "core/binary/elf.h"
#include "core/host/watchdog.h"
#include "process/run.h"
#include "report/output.h"
#include "report/shell.h"

namespace clusterdetect {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostFiles = 1'000'000;

class UnpackedWheel {
 public:
  UnpackedWheel(const Inputs& inputs, const std::string& wheel)
      : directory_(fs::temp_directory_path() / "detect-audit.XXXXXX") {
    const std::string python = inputs.program("python3");
    if (python.empty())
      throw InputError("unpacking " + wheel + " takes python3, which is not on PATH");
    if (::mkdtemp(directory_.data()) == nullptr)
      throw_write_error("cannot create " + directory_, errno);
    const CommandResult unpacked = run_command(
        {{python, "-I", "-m", "zipfile", "-e", wheel, directory_}, std::chrono::minutes(10)});
    if (unpacked.succeeded()) return;
    fs::remove_all(directory_);
    const Strings lines = split(unpacked.output, "\n");
    throw InputError(fmt::format("cannot unpack {}: {}", wheel,
                                 lines.empty() ? unpacked.ending() : printable(lines.back())));
  }
  ~UnpackedWheel() {
    std::error_code ignored;
    fs::remove_all(directory_, ignored);
  }
  UnpackedWheel(const UnpackedWheel&) = delete;
  UnpackedWheel& operator=(const UnpackedWheel&) = delete;

  [[nodiscard]] const std::string& directory() const { return directory_; }

 private:
  std::string directory_;
};

Strings binaries_in(Host& host, const std::string& top) {
  Strings binaries;
  Strings waiting = {top};
  for (std::size_t count = 0; !waiting.empty(); ++count) {
    if (count > kMostFiles) throw InputError(top + " has more than 1,000,000 files, the limit");
    const std::string path = std::move(waiting.back());
    waiting.pop_back();
    const FileInfo info = host.stat(path);
    if (info.is_link && path != top) continue;
    if (info.kind == FileKind::kDirectory && name_of(path) != "CMakeFiles") {
      const Strings& names = host.list(path);
      for (auto name = names.rbegin(); name != names.rend(); ++name)
        waiting.push_back(join_path(path, *name));
      if (name_of(path) != ".libs") waiting.push_back(path + "/.libs");  // libtool's
    } else if (info.kind == FileKind::kFile &&
               (host.is_program(path) || contains(name_of(path), ".so"))) {
      const BinaryKind kind = read_binary(host, path).kind;
      if (kind == BinaryKind::kShared || kind == BinaryKind::kProgram) binaries.push_back(path);
    }
  }
  return binaries;
}

// Two copies of one release do no harm.
bool belong_together(const Use& a, const Use& b) {
  if (!a.version.empty() && !b.version.empty()) {
    return a.home == b.home || starts_with(a.version + ".", b.version + ".") ||
           starts_with(b.version + ".", a.version + ".");
  }
  return a.home == b.home || a.home.empty() || b.home.empty();
}

std::string described(const Use& use) {
  return use.version.empty() ? use.path : fmt::format("{} ({})", use.path, use.version);
}

std::string advice_to_rebuild(Finder& finder, const Package& package, const Use& library,
                              bool is_cmake) {
  const Install install = finder.examine_copy(package, "", library.path);
  const std::string setting =
      fmt::format("{}_ROOT={}", package.name,
                  shell_quote(install.prefix.empty() ? prefix_of(library.home) : install.prefix));
  return fmt::format(
      "take all of it from one install: {} `detect run -D {} --` before the command{}",
      is_cmake ? "configure a fresh tree with" : "build from clean with", setting,
      install.include_dir.empty() ? "" : ", or put -I" + install.include_dir + " first");
}

void judge(Finder& finder, AuditFinding& finding, bool is_program, bool is_cmake) {
  const Package& package = *finding.package;
  const auto is_library = [](const Use& use) {
    return use.stage != Stage::kCompiled && use.is_found;
  };
  const auto anchor = std::find_if(finding.uses.begin(), finding.uses.end(), is_library);
  for (const auto& use : finding.uses) {
    // A library may count on its program for what it needs.
    if (!use.is_found && (use.stage == Stage::kLinked || is_program)) {
      finding.problem = use.path + " is not found";
      finding.fix =
          use.stage == Stage::kLinked || anchor == finding.uses.end()
              ? fmt::format("`detect explain {}` shows the copies on this machine", package.key())
              : "link with -Wl,-rpath," + anchor->home;
    } else if (use.is_found && anchor != finding.uses.end() && !belong_together(use, *anchor)) {
      const char* verb = use.stage == Stage::kCompiled ? "is compiled against"
                         : use.stage == Stage::kLinked ? "links"
                                                       : "will load";
      finding.problem =
          fmt::format("it {} {}, but {} {}", verb, described(use),
                      anchor->stage == Stage::kLinked ? "links" : "also loads", described(*anchor));
      if (use.stage != Stage::kLoaded || anchor->stage != Stage::kLinked) {
        finding.fix = advice_to_rebuild(finder, package, *anchor, is_cmake);
      } else if (use.cause == word_for(Route::kLibraryPath)) {
        finding.fix = fmt::format("export LD_LIBRARY_PATH={}:\"$LD_LIBRARY_PATH\"",
                                  shell_quote(anchor->home));
      } else {
        finding.fix = use.cause == word_for(Route::kPreload)
                          ? "unset LD_PRELOAD"
                          : "link with -Wl,-rpath," + anchor->home + " before any other run path";
      }
    }
    if (!finding.problem.empty()) return;
  }
}

// The tree's own compiler decides which directories are searched unasked.
Variables settings_for(const Session& session, const BuildTree& tree) {
  Variables settings = session.variables();
  for (const char* name : {"CMAKE_SYSROOT", "CMAKE_SYSTEM_PROCESSOR"}) {
    if (tree.cache.count(name) > 0) settings.emplace(name, tree.cache.at(name));
  }
  if (!tree.compiler.empty()) settings.emplace("CMAKE_CXX_COMPILER", tree.compiler);
  const std::string sysroot = tree.commands.empty() ? "" : tree.commands[0].parsed().sysroot;
  if (!sysroot.empty()) settings.emplace("CMAKE_SYSROOT", sysroot);
  return settings;
}

Audit audit_directory(const Session& session, const std::string& directory,
                      const std::string& state_directory) {
  Host& host = *session.host();
  const BuildTree tree = read_build_tree(Inputs(host, {}), directory, state_directory);
  const Inputs inputs(host, settings_for(session, tree));
  const Toolchain toolchain = read_toolchain(inputs);
  Finder finder(inputs, toolchain, Depth::kFirstUsable);
  std::vector<Usage> usages = usage_by_commands(finder, tree);
  std::set<std::pair<const Package*, std::string>> known;
  for (const auto& usage : usages) known.emplace(usage.package, host.stat(usage.user).identity);
  for (const auto& binary : toolchain.is_cross ? Strings{} : binaries_in(host, directory)) {
    for (auto& usage : usage_by_binary(finder, binary)) {
      if (known.emplace(usage.package, host.stat(binary).identity).second)
        usages.push_back(std::move(usage));
    }
  }
  return {directory, tree.kind, findings_of(finder, std::move(usages), !tree.cache.empty())};
}

}  // namespace

bool Audit::has_problem() const {
  return std::any_of(findings.begin(), findings.end(),
                     [](const AuditFinding& finding) { return !finding.problem.empty(); });
}

std::vector<AuditFinding> findings_of(Finder& finder, std::vector<Usage> usages, bool is_cmake) {
  std::stable_sort(usages.begin(), usages.end(),
                   [](const Usage& a, const Usage& b) { return a.package < b.package; });
  std::vector<AuditFinding> findings;
  std::map<std::string, std::size_t> positions;
  for (auto& usage : usages) {
    std::stable_sort(usage.uses.begin(), usage.uses.end(),
                     [](const Use& a, const Use& b) { return a.stage < b.stage; });
    AuditFinding finding = {usage.package, {}, {}, "", ""};
    Strings keys = {usage.package->name};
    for (const auto& use : usage.uses) {
      const std::string key = fmt::format("{} {}", static_cast<int>(use.stage), use.path);
      if (!has(keys, key)) finding.uses.push_back(use);
      add_once(keys, key);
    }
    if (std::any_of(usage.uses.begin(), usage.uses.end(),
                    [](const Use& use) { return !use.is_found; }))
      keys.emplace_back(usage.is_program ? "program" : "library");
    std::sort(keys.begin(), keys.end());
    const auto [position, is_new] = positions.emplace(join(keys, "\n"), findings.size());
    if (is_new) {
      judge(finder, finding, usage.is_program, is_cmake);
      findings.push_back(std::move(finding));
    }
    findings[position->second].users.push_back(usage.user);
  }
  return findings;
}

Audit audit_build(const Session& session, const std::string& typed,
                  const std::string& state_directory) {
  Host& host = *session.host();
  if (host.is_replay() || host.is_rooted())
    throw InputError(
        "audit reads a build on this machine, so it takes neither --root nor --replay");
  return watched(host, [&] {
    const Inputs inputs(host, {});
    const std::string path = inputs.path(typed);
    const std::string state = state_directory_for(host, state_directory);
    if (host.stat(path).kind == FileKind::kAbsent) throw InputError(path + " does not exist");
    if (host.is_directory(path) && !host.can_list(path))
      throw InputError("cannot read " + path + ": permission denied");
    if (host.is_directory(path) || starts_with(File(path).read(0, 4), Elf::kMagic))
      return audit_directory(session, path, state);
    if (!ends_with(lower(path), ".whl"))
      throw InputError(path + " is not a directory, a wheel, a program or a shared library");
    const UnpackedWheel wheel(inputs, path);
    Audit audit = audit_directory(session, wheel.directory(), state);
    audit.directory = path;
    for (auto& finding : audit.findings) {
      std::vector<std::string*> texts = {&finding.problem, &finding.fix};
      for (auto& user : finding.users) texts.push_back(&user);
      for (auto& use : finding.uses) texts.push_back(&use.path);
      for (std::string* text : texts) *text = replace_all(*text, wheel.directory(), path);
    }
    return audit;
  });
}

}  // namespace clusterdetect
