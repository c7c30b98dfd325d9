// The process groups that we started, so that none outlives us.
#pragma once

#include <sys/types.h>

namespace clusterdetect {

// While it lives, the group is ended if we exit or are interrupted.
class WatchedGroup {
 public:
  explicit WatchedGroup(pid_t leader);
  ~WatchedGroup();
  WatchedGroup(const WatchedGroup&) = delete;
  WatchedGroup& operator=(const WatchedGroup&) = delete;

 private:
  pid_t leader_;
};

// While it lives, an interrupt only ends the commands, so that the caller can clean up. The
// destructor then dies of the signal.
class DeferredInterrupt {
 public:
  DeferredInterrupt();
  ~DeferredInterrupt();
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;
};

// The signal that was deferred, or 0.
int pending_interrupt();

// Installs the handlers, once. Call it before starting a child.
void prepare_for_children();

}  // namespace clusterdetect
