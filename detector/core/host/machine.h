#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/base/text.h"
#include "core/host/file.h"

namespace clusterdetect {

using Variables = std::map<std::string, std::string>;

// The real environment and files: this machine's, or those of a tree that stands for `/`.
// Code above host/ meets a Machine only inside Host::ask, so that a capture misses nothing.
class Machine {
 public:
  Machine() = default;
  explicit Machine(std::string root, std::optional<Variables> environment = {});

  [[nodiscard]] bool is_rooted() const { return !root_.empty(); }
  [[nodiscard]] std::optional<std::string> env(const std::string& name) const;
  [[nodiscard]] std::string working_directory() const;
  // What to give a system call for `path`. Under a root, links are resolved inside the root.
  [[nodiscard]] std::string local_path(const std::string& path, bool follow_last_link = true) const;
  [[nodiscard]] std::optional<std::string> read_link(const std::string& path) const;
  [[nodiscard]] File open(const std::string& path) const { return File(local_path(path)); }
  // Paths that lead into these mounts will lead nowhere.
  void skip(const Strings& mounts);

 private:
  [[nodiscard]] bool leads_to_skipped_mount(const std::string& local_path) const;

  std::shared_ptr<const Strings> skipped_;  // replaced while other threads read it
  std::string root_;
  std::optional<Variables> environment_;
};

using ReadLink = std::function<std::optional<std::string>(const std::string&)>;

// Resolves the links and ".." parts of an absolute path. Gives an empty path for a link loop.
std::string resolve_links(const std::string& path, bool follow_last_link,
                          const ReadLink& read_link);

}  // namespace clusterdetect
