#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "core/base/text.h"
#include "core/host/listings.h"
#include "core/host/machine.h"

namespace clusterdetect {

// The answer to one question about a machine. An empty one always means "nothing there".
using Fact = Strings;
using Facts = std::unordered_map<std::string, Fact>;

enum class FileKind { kAbsent, kUnreadable, kBrokenLink, kDirectory, kFile, kSpecial };

struct FileInfo {
  FileKind kind = FileKind::kAbsent;
  bool is_link = false;
  std::string identity;  // the same for two names of one file
  unsigned mode = 0;     // permission bits
  unsigned owner = 0;
};

// All that the program knows of a machine. Each question is put to the machine once and its
// answer kept, so the kept answers are a capture, and a Host made from them is a replay.
// Captures outlive releases: never change what an existing question's answer means.
// Safe to call from several threads.
class Host {
 public:
  static constexpr std::size_t kTextLimit = std::size_t{1} << 20;

  explicit Host(Machine machine) : machine_(std::move(machine)) {}
  explicit Host(Facts captured) : facts_(std::move(captured)) {}

  // `find_out` runs only for a new question, and never in a replay.
  const Fact& ask(std::string question, const std::function<Fact(const Machine&)>& find_out);

  std::optional<std::string> env(const std::string& name);
  std::string working_directory();
  // Under --root, also in a replay of it. No process may be started for such a host.
  bool is_rooted();
  // As `uname -m` prints it.
  std::string processor();

  FileInfo stat(const std::string& path);
  bool is_file(const std::string& path) { return stat(path).kind == FileKind::kFile; }
  bool is_directory(const std::string& path) { return stat(path).kind == FileKind::kDirectory; }
  // Makes stat() cheaper for what is absent below a directory that we do not write to.
  void expect_misses_in(const std::string& directory) { listings_.expect_misses_in(directory); }
  bool is_program(const std::string& path);
  bool same_file(const std::string& a, const std::string& b);
  // In seconds since 1970, of the file that links lead to; 0 if there is none.
  std::uint64_t modified_at(const std::string& path);
  std::optional<std::string> read_link(const std::string& path);
  std::string real_path(const std::string& path);
  // The sorted names in a directory that match a shell pattern. None if it cannot be read.
  const Strings& list(const std::string& directory, const std::string& pattern = "*");
  // False for a directory whose permissions hide its names.
  bool can_list(const std::string& directory);
  // The existing paths that match an absolute shell pattern, higher version numbers first.
  Strings glob(const std::string& pattern);
  // The first kTextLimit bytes. Nothing if it cannot be read; stat() tells absent from denied.
  std::optional<std::string> read_text(const std::string& path);

  [[nodiscard]] bool is_replay() const { return !machine_; }
  [[nodiscard]] Facts facts() const;
  // The questions that a replay had no answer to.
  [[nodiscard]] Strings unanswered() const;
  // Calls `ask_some`. False if it put a question that a replay had no answer to.
  bool can_answer(const std::function<void()>& ask_some);

  // From now on, all that is on this mount is absent. See watchdog.h.
  void skip_mount(const std::string& mount);
  [[nodiscard]] Strings skipped_mounts() const;

 private:
  std::optional<Machine> machine_;
  mutable std::mutex mutex_;
  Facts facts_;
  Listings listings_;
  Strings unanswered_;
};

}  // namespace clusterdetect
