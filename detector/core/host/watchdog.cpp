#include "core/host/watchdog.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <exception>
#include <memory>

#include "core/base/error.h"
#include "core/base/path.h"

namespace clusterdetect {
namespace {

constexpr int kTicksPerSecond = 10;

struct Watch {
  std::function<void()> work;
  std::exception_ptr failure;
  std::mutex mutex;
  std::string path;  // empty while the thread waits for no file
  std::uint64_t steps = 0;
  bool is_abandoned = false;
};

thread_local Watch* own_watch = nullptr;

void* run_watched_work(void* argument) {
  own_watch = static_cast<Watch*>(argument);
  try {
    own_watch->work();
  } catch (...) {
    own_watch->failure = std::current_exception();
  }
  return nullptr;
}

void take_step(const std::string* path) {
  if (own_watch == nullptr) return;
  const std::lock_guard<std::mutex> lock(own_watch->mutex);
  while (own_watch->is_abandoned) ::pause();
  ++own_watch->steps;
  if (path != nullptr) own_watch->path = *path;
}

bool ends_within_a_tick(pthread_t thread) {
  constexpr long kSecond = 1'000'000'000;
  timespec until{};
  ::clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += kSecond / kTicksPerSecond;
  until.tv_sec += until.tv_nsec / kSecond;
  until.tv_nsec %= kSecond;
  return ::pthread_timedjoin_np(thread, nullptr, &until) != ETIMEDOUT;
}

// The path at which the work got stuck; empty if it ended. Ticks are counted, and not the time, so
// that a job which was suspended is not taken for stuck.
std::string run_until_stuck(const std::function<void()>& work, int patience) {
  auto watch = std::make_unique<Watch>();
  watch->work = work;
  pthread_t thread{};
  if (::pthread_create(&thread, nullptr, run_watched_work, watch.get()) != 0) {
    work();  // a full process table is no reason to give no answer
    return {};
  }
  std::uint64_t seen = 0;
  for (int idle_ticks = 0; !ends_within_a_tick(thread);) {
    const std::lock_guard<std::mutex> lock(watch->mutex);
    idle_ticks = watch->steps == seen && !watch->path.empty() ? idle_ticks + 1 : 0;
    seen = watch->steps;
    if (idle_ticks < patience) continue;
    watch->is_abandoned = true;
    ::pthread_detach(thread);
    return watch.release()->path;  // the thread keeps it
  }
  if (watch->failure) std::rethrow_exception(watch->failure);
  return {};
}

// The kernel writes a blank in a mount point as \040.
std::string without_octal_escapes(std::string text) {
  for (const auto& [code, character] :
       {std::pair{"\\040", " "}, {"\\011", "\t"}, {"\\012", "\n"}, {"\\134", "\\"}})
    text = replace_all(text, code, character);
  return text;
}

// The path may reach its mount through links, so it is walked once more, a step at a time.
std::string mount_behind(const std::string& path) {
  std::string resolved;
  const std::string stuck = run_until_stuck(
      [&] {
        resolved = resolve_links(path, true, [](const std::string& step) {
          auto target = Machine().read_link(step);
          heartbeat::end();
          return target;
        });
      },
      2);
  if (!stuck.empty() || resolved.empty()) resolved = stuck.empty() ? path : stuck;
  std::string mount;
  for (const auto& line : split(File("/proc/self/mounts").read_to_end(16U << 20U), "\n")) {
    const Strings fields = split(line, " ");
    const std::string point = fields.size() > 1 ? without_octal_escapes(fields[1]) : "";
    if (point != "/" && is_within(resolved, point) && point.size() > mount.size()) mount = point;
  }
  return mount.empty() ? resolved : mount;
}

int patience_in_ticks() {
  const char* told = std::getenv("CLUSTERDETECT_MOUNT_TIMEOUT");
  const std::string text(trim(told == nullptr ? "" : told));
  const auto seconds = text.empty() ? 5 : leading_number(text).value_or(0);
  if (seconds == 0 || seconds > 86400 || !std::all_of(text.begin(), text.end(), is_digit))
    throw InputError("CLUSTERDETECT_MOUNT_TIMEOUT=" + text + ": give whole seconds, 1 to 86400");
  return static_cast<int>(seconds) * kTicksPerSecond;
}

}  // namespace

void call_watched(Host& host, const std::function<void()>& work) {
  if (host.is_replay() || own_watch != nullptr) return work();
  const int patience = patience_in_ticks();
  while (true) {
    // One server that is down often takes several mounts along.
    const Strings skipped = host.skipped_mounts();
    const std::string stuck = run_until_stuck(work, skipped.empty() ? patience : patience / 5);
    if (stuck.empty()) return;
    const std::string mount = mount_behind(stuck);
    if (has(skipped, mount)) throw std::runtime_error(stuck + " does not answer");
    host.skip_mount(mount);
  }
}

Strings mount_warnings(Host& host) {
  Strings warnings;
  for (const auto& mount : host.skipped_mounts()) {
    warnings.push_back("the mount " + mount +
                       " does not answer, so nothing on it was looked at; if it is only slow, "
                       "set CLUSTERDETECT_MOUNT_TIMEOUT=60");
  }
  return warnings;
}

void heartbeat::begin(const std::string& path) {
  take_step(&path);
}

void heartbeat::progress() {
  take_step(nullptr);
}

void heartbeat::end() {
  const std::string none;
  take_step(&none);
}

}  // namespace clusterdetect
