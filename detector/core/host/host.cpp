#include "core/host/host.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <unordered_set>

#include "core/base/path.h"
#include "core/host/watchdog.h"

namespace clusterdetect {
namespace {

constexpr const char* kSkippedMounts = "mounts that did not answer";

// In the order of FileKind.
constexpr std::array<std::string_view, 6> kKindWords = {"absent",    "unreadable", "broken-link",
                                                        "directory", "file",       "special"};

// kind, "link" or "", identity, mode, owner
Fact stat_fact(const Machine& machine, Listings& listings, const std::string& path) {
  if (listings.rules_out(machine, path)) return {};
  struct stat status {};
  if (::lstat(machine.local_path(path, false).c_str(), &status) != 0) {
    return errno == EACCES ? Fact{"unreadable"} : Fact{};
  }
  const bool is_link = S_ISLNK(status.st_mode);
  if (is_link && ::stat(machine.local_path(path).c_str(), &status) != 0) {
    return {errno == EACCES ? "unreadable" : "broken-link", "link"};
  }
  if (S_ISDIR(status.st_mode)) listings.note_size(path, static_cast<std::uint64_t>(status.st_size));
  const char* kind = S_ISREG(status.st_mode) ? "file" : "special";
  return {S_ISDIR(status.st_mode) ? "directory" : kind, is_link ? "link" : "",
          std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino),
          std::to_string(status.st_mode & 07777U), std::to_string(status.st_uid)};
}

Fact list_fact(const Machine& machine, Listings& listings, const std::string& directory,
               const std::string& pattern) {
  Fact names;
  const auto literal = std::string_view(pattern).substr(0, pattern.find_first_of("*?[\\"));
  if (listings.rules_out_start(directory, literal)) return names;
  DIR* stream = ::opendir(machine.local_path(directory).c_str());
  if (stream == nullptr) return names;
  while (const dirent* entry = ::readdir(stream)) {
    heartbeat::progress();
    const char* name = entry->d_name;
    if (starts_with(name, literal) && ::fnmatch(pattern.c_str(), name, FNM_PERIOD) == 0) {
      names.emplace_back(name);
    }
  }
  ::closedir(stream);
  std::sort(names.begin(), names.end());
  return names;
}

std::optional<std::string> only_value(const Fact& fact) {
  if (fact.empty()) return {};
  return fact[0];
}

Fact fact_of(std::optional<std::string> value) {
  Fact fact;
  if (value) fact.push_back(std::move(*value));
  return fact;
}

std::string_view from_first_digit(std::string_view name) {
  return name.substr(std::min(name.find_first_of("0123456789"), name.size()));
}

}  // namespace

const Fact& Host::ask(std::string question, const std::function<Fact(const Machine&)>& find_out) {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto known = facts_.find(question);
    if (known != facts_.end()) return known->second;
    if (!machine_) {
      static const Fact nothing;
      // A capture leaves out the variables that were not set.
      if (!starts_with(question, "env ")) unanswered_.push_back(std::move(question));
      return nothing;
    }
  }
  Fact fact = find_out(*machine_);
  heartbeat::end();
  const std::lock_guard<std::mutex> lock(mutex_);
  return facts_.emplace(std::move(question), std::move(fact)).first->second;
}

Facts Host::facts() const {
  const std::lock_guard<std::mutex> lock(mutex_);
  return facts_;
}

Strings Host::unanswered() const {
  const std::lock_guard<std::mutex> lock(mutex_);
  Strings questions;
  std::unordered_set<std::string_view> met;
  for (const auto& question : unanswered_) {
    if (met.insert(question).second) questions.push_back(question);
  }
  return questions;
}

bool Host::can_answer(const std::function<void()>& ask_some) {
  const auto count = [this] {
    const std::lock_guard<std::mutex> lock(mutex_);
    return unanswered_.size();
  };
  const std::size_t before = count();
  ask_some();
  return count() == before;
}

void Host::skip_mount(const std::string& mount) {
  const std::lock_guard<std::mutex> lock(mutex_);
  add_once(facts_[kSkippedMounts], mount);
  if (machine_) machine_->skip(facts_[kSkippedMounts]);
}

Strings Host::skipped_mounts() const {
  const std::lock_guard<std::mutex> lock(mutex_);
  const auto known = facts_.find(kSkippedMounts);
  return known == facts_.end() ? Strings{} : known->second;
}

std::optional<std::string> Host::env(const std::string& name) {
  return only_value(ask("env " + name, [&](const Machine& m) { return fact_of(m.env(name)); }));
}

std::string Host::working_directory() {
  return only_value(ask("cwd", [](const Machine& m) { return Fact{m.working_directory()}; }))
      .value_or("/");
}

bool Host::is_rooted() {
  return !ask("rooted", [](const Machine& m) {
            return m.is_rooted() ? Fact{"yes"} : Fact{};
          }).empty();
}

std::string Host::processor() {
  return join(ask("processor",
                  [](const Machine&) {
                    utsname names{};
                    ::uname(&names);
                    return Fact{names.machine};
                  }),
              "");
}

FileInfo Host::stat(const std::string& path) {
  FileInfo info;
  if (path.empty()) return info;
  const Fact& fact =
      ask("stat " + path, [&](const Machine& m) { return stat_fact(m, listings_, path); });
  for (std::size_t kind = 0; !fact.empty() && kind < kKindWords.size(); ++kind) {
    if (fact[0] == kKindWords[kind]) info.kind = static_cast<FileKind>(kind);
  }
  info.is_link = fact.size() > 1 && !fact[1].empty();
  if (fact.size() > 4) {
    info.identity = fact[2];
    info.mode = static_cast<unsigned>(leading_number(fact[3]).value_or(0));
    info.owner = static_cast<unsigned>(leading_number(fact[4]).value_or(0));
  }
  return info;
}

bool Host::is_program(const std::string& path) {
  const FileInfo info = stat(path);
  return info.kind == FileKind::kFile && (info.mode & 0111U) != 0;
}

bool Host::same_file(const std::string& a, const std::string& b) {
  const std::string identity = stat(a).identity;
  return !identity.empty() && identity == stat(b).identity;
}

std::uint64_t Host::modified_at(const std::string& path) {
  const Fact& fact = ask("modified " + path, [&](const Machine& m) {
    struct stat status {};
    return ::stat(m.local_path(path).c_str(), &status) == 0 ? Fact{std::to_string(status.st_mtime)}
                                                            : Fact{};
  });
  return leading_number(join(fact, "")).value_or(0);
}

std::optional<std::string> Host::read_link(const std::string& path) {
  if (!stat(path).is_link) return {};
  return only_value(
      ask("link " + path, [&](const Machine& m) { return fact_of(m.read_link(path)); }));
}

std::string Host::real_path(const std::string& path) {
  return resolve_links(path, true, [this](const std::string& step) { return read_link(step); });
}

const Strings& Host::list(const std::string& directory, const std::string& pattern) {
  return ask("list " + join_path(directory, pattern),
             [&](const Machine& m) { return list_fact(m, listings_, directory, pattern); });
}

bool Host::can_list(const std::string& directory) {
  const Fact& closed = ask("closed " + directory, [&](const Machine& m) {
    const bool is_closed = ::access(m.local_path(directory).c_str(), R_OK) != 0 && errno == EACCES;
    return is_closed ? Fact{"yes"} : Fact{};
  });
  return closed.empty();
}

Strings Host::glob(const std::string& pattern) {
  Strings paths = {"/"};
  for (const auto& part : path_parts(pattern)) {
    Strings deeper;
    for (const auto& directory : paths) {
      if (!is_directory(directory)) continue;
      Strings names = contains(part, "*") ? list(directory, part) : Strings{part};
      std::sort(names.begin(), names.end(), [](const std::string& a, const std::string& b) {
        const int order = compare_versions(from_first_digit(a), from_first_digit(b));
        return order != 0 ? order > 0 : a < b;
      });
      for (const auto& name : names) {
        std::string path = join_path(directory, name);
        if (stat(path).kind != FileKind::kAbsent) deeper.push_back(std::move(path));
      }
    }
    paths = std::move(deeper);
  }
  return paths;
}

std::optional<std::string> Host::read_text(const std::string& path) {
  return only_value(ask("text " + path, [&](const Machine& m) {
    File file = m.open(path);
    std::string text = file.read_to_end(kTextLimit);
    return file.error() == 0 ? Fact{std::move(text)} : Fact{};
  }));
}

}  // namespace clusterdetect
