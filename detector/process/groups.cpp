#include "process/groups.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>

namespace clusterdetect {
namespace {

// Global and lock-free, because a signal handler reads them.
// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables)
std::array<std::atomic<pid_t>, 1024> live_groups;
std::atomic<pid_t> owner{0};
std::atomic<bool> is_deferring{false};
std::atomic<int> deferred_signal{0};
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void swap_slot(pid_t from, pid_t to) {
  for (auto& slot : live_groups) {
    pid_t expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

void signal_groups(int number) {
  if (::getpid() != owner) return;  // a child has the table too, until its exec
  for (const auto& slot : live_groups) {
    const pid_t leader = slot;
    if (leader > 0) ::killpg(leader, number);
  }
}

void die_of(int number) {
  (void)std::signal(number, SIG_DFL);
  (void)std::raise(number);
}

void on_interrupt(int number) {
  if (is_deferring && ::getpid() == owner && deferred_signal.exchange(number) == 0) return;
  signal_groups(SIGKILL);
  die_of(number);
}

}  // namespace

void prepare_for_children() {
  static std::once_flag once;
  std::call_once(once, [] {
    owner = ::getpid();
    // If our parent ignored SIGCHLD, exit statuses would be thrown away.
    (void)std::signal(SIGCHLD, SIG_DFL);
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
      if (std::signal(number, on_interrupt) == SIG_IGN) (void)std::signal(number, SIG_IGN);
    }
    const auto end_groups = [] { signal_groups(SIGKILL); };
    (void)std::atexit(end_groups);
    (void)std::at_quick_exit(end_groups);
  });
}

WatchedGroup::WatchedGroup(pid_t leader) : leader_(leader) {
  swap_slot(0, leader);
}

WatchedGroup::~WatchedGroup() {
  swap_slot(leader_, 0);
}

DeferredInterrupt::DeferredInterrupt() {
  prepare_for_children();
  is_deferring = true;
}

DeferredInterrupt::~DeferredInterrupt() {
  is_deferring = false;
  if (deferred_signal != 0) on_interrupt(deferred_signal);
}

int pending_interrupt() {
  return deferred_signal;
}

}  // namespace clusterdetect
