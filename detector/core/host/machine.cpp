#include "core/host/machine.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "core/base/path.h"
#include "core/host/watchdog.h"

namespace clusterdetect {
namespace {

std::optional<std::string> read_local_link(const std::string& local_path) {
  std::array<char, PATH_MAX> target;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const auto length = ::readlink(local_path.c_str(), target.data(), target.size());
  if (length <= 0) return {};
  return std::string(target.data(), static_cast<std::size_t>(length));
}

}  // namespace

std::string resolve_links(const std::string& path, bool follow_last_link,
                          const ReadLink& read_link) {
  constexpr int kMostLinks = 40;  // Linux's own limit
  const Strings parts = path_parts(path);
  Strings pending(parts.rbegin(), parts.rend());
  std::string resolved = "/";
  for (int links = 0; !pending.empty();) {
    const std::string part = std::move(pending.back());
    pending.pop_back();
    if (part == "..") {
      resolved = parent_of(resolved);
      continue;
    }
    std::string next = join_path(resolved, part);
    const auto target = follow_last_link || !pending.empty() ? read_link(next) : std::nullopt;
    if (!target) {
      resolved = std::move(next);
      continue;
    }
    if (++links > kMostLinks) return {};
    if (starts_with(*target, "/")) resolved = "/";
    const Strings target_parts = path_parts(*target);
    pending.insert(pending.end(), target_parts.rbegin(), target_parts.rend());
  }
  return resolved;
}

Machine::Machine(std::string root, std::optional<Variables> environment)
    : root_(std::move(root)), environment_(std::move(environment)) {}

std::optional<std::string> Machine::env(const std::string& name) const {
  if (environment_) {
    const auto found = environment_->find(name);
    if (found == environment_->end()) return {};
    return found->second;
  }
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) return {};
  return value;
}

std::string Machine::working_directory() const {
  std::array<char, PATH_MAX> path;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  return is_rooted() || ::getcwd(path.data(), path.size()) == nullptr ? "/" : path.data();
}

void Machine::skip(const Strings& mounts) {
  std::atomic_store(&skipped_, std::make_shared<const Strings>(mounts));
}

bool Machine::leads_to_skipped_mount(const std::string& local_path) const {
  const auto mounts = std::atomic_load(&skipped_);
  if (!mounts) return false;
  bool leads_there = false;
  resolve_links(local_path, true, [&](const std::string& step) {
    for (const auto& mount : *mounts) leads_there = leads_there || is_within(step, mount);
    return leads_there ? std::nullopt : read_local_link(step);
  });
  return leads_there;
}

std::string Machine::local_path(const std::string& path, bool follow_last_link) const {
  std::string plain = root_ + path;
  heartbeat::begin(plain);
  if (leads_to_skipped_mount(plain)) return {};
  if (!is_rooted()) return plain;
  const auto inside = resolve_links(path, follow_last_link, [this](const std::string& step) {
    return read_local_link(root_ + step);
  });
  return inside.empty() || path.empty() ? "" : root_ + inside;
}

std::optional<std::string> Machine::read_link(const std::string& path) const {
  return read_local_link(local_path(path, false));
}

}  // namespace clusterdetect
