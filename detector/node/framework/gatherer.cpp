#include "node/framework/gatherer.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>

namespace clusterdetect {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

namespace {

std::atomic<int> gathering_threads{0};

}  // namespace

Gatherer::Gatherer(std::shared_ptr<Host> host, Config config, Variables variables,
                   std::function<Report()> detect)
    : host_(std::move(host)),
      config_(std::move(config)),
      variables_(std::move(variables)),
      detect_(std::move(detect)),
      timeout_(std::chrono::ceil<std::chrono::milliseconds>(
          Seconds(config_.timeout.value_or(kDefaultTimeout)))),
      deadline_(Clock::now() + timeout_) {}

std::shared_future<std::any> Gatherer::start(const std::string& subject, Gather gather) {
  const std::lock_guard<std::mutex> lock(mutex_);
  const auto known = gathered_.find(subject);
  if (known != gathered_.end()) return known->second;
  std::packaged_task<std::any(Gatherer&)> task(std::move(gather));
  auto future = task.get_future().share();
  ++gathering_threads;
  std::thread([self = shared_from_this(), run = std::move(task)]() mutable {
    run(*self);
    --gathering_threads;
  }).detach();
  return gathered_.emplace(subject, std::move(future)).first->second;
}

const std::any& Gatherer::get(const std::string& subject, Gather gather) {
  // A tool is stopped at the deadline itself, and that makes the better message.
  constexpr auto kTimeToStopTools = 500ms;
  const auto future = start(subject, std::move(gather));
  if (future.wait_until(deadline_ + kTimeToStopTools) != std::future_status::ready) {
    throw TimeoutError(
        fmt::format("reading {} timed out after {:g} s", subject, Seconds(timeout_).count()));
  }
  return future.get();
}

std::chrono::milliseconds Gatherer::time_left() const {
  return std::max(std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now()), 1ms);
}

bool Gatherer::is_any_busy() {
  return gathering_threads > 0;
}

}  // namespace clusterdetect
