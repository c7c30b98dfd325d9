// Keeps a mount that does not answer from hanging the program. A system call on such a mount
// cannot be interrupted, so the work is done on a thread that can be left behind.
#pragma once

#include <functional>

#include "core/host/host.h"

namespace clusterdetect {

// Calls `work`. If one file operation of it takes longer than CLUSTERDETECT_MOUNT_TIMEOUT seconds,
// the host is told to skip that mount, and `work` is called again from its start.
void call_watched(Host& host, const std::function<void()>& work);

template <class Work>
auto watched(Host& host, Work work) {
  std::optional<decltype(work())> result;
  call_watched(host, [&] { result.emplace(work()); });
  return std::move(result).value();
}

// One for each mount that was skipped.
Strings mount_warnings(Host& host);

// Tells the calling thread's watchdog, if it has one, what the thread waits for.
namespace heartbeat {
void begin(const std::string& path);
void progress();
// Never returns on a thread that was left behind, whose data may be gone.
void end();
}  // namespace heartbeat

}  // namespace clusterdetect
