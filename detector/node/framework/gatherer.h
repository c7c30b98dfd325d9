#pragma once

#include <any>
#include <chrono>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <type_traits>

#include "core/host/host.h"
#include "core/policy/report.h"
#include "node/framework/config.h"

namespace clusterdetect {

struct TimeoutError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Gathers each kind of facts once, in a thread of its own, under one deadline. A kind is a struct
// with `kSubject`, which names it in messages, and `static Kind gather(Gatherer&)`.
// Make it with std::make_shared: a thread that is left behind keeps it alive.
class Gatherer : public std::enable_shared_from_this<Gatherer> {
 public:
  using Gather = std::function<std::any(Gatherer&)>;

  Gatherer(std::shared_ptr<Host> host, Config config, Variables variables,
           std::function<Report()> detect);

  template <class Kind>
  void start() {
    if constexpr (!std::is_same_v<Kind, Config>) start(Kind::kSubject, Kind::gather);
  }
  // Throws what gathering threw, or TimeoutError at the deadline.
  template <class Kind>
  const Kind& get() {
    if constexpr (std::is_same_v<Kind, Config>) {
      return config_;
    } else {
      return std::any_cast<const Kind&>(get(Kind::kSubject, Kind::gather));
    }
  }
  std::shared_future<std::any> start(const std::string& subject, Gather gather);
  const std::any& get(const std::string& subject, Gather gather);

  [[nodiscard]] Host& host() const { return *host_; }
  [[nodiscard]] const Variables& variables() const { return variables_; }
  [[nodiscard]] Report detect() const { return detect_(); }
  [[nodiscard]] std::chrono::milliseconds timeout() const { return timeout_; }
  [[nodiscard]] std::chrono::milliseconds time_left() const;
  // True while a thread of any gatherer still works, or is stuck.
  [[nodiscard]] static bool is_any_busy();

 private:
  std::shared_ptr<Host> host_;
  Config config_;
  Variables variables_;
  std::function<Report()> detect_;
  std::chrono::milliseconds timeout_;
  std::chrono::steady_clock::time_point deadline_;
  std::mutex mutex_;
  std::map<std::string, std::shared_future<std::any>> gathered_;
};

struct Detection {
  static constexpr const char* kSubject = "the installed packages";
  static Detection gather(Gatherer& gatherer) { return {gatherer.detect()}; }
  Report report;
};

// `work(item)` for every item at once. The results keep the items' order.
template <class Item, class Work>
auto parallel_map(const std::vector<Item>& items, Work work) {
  using Value = std::invoke_result_t<Work, const Item&>;
  std::vector<std::future<Value>> running;
  running.reserve(items.size());
  for (const auto& item : items) {
    running.push_back(std::async(std::launch::async, work, std::cref(item)));
  }
  std::vector<Value> values;
  values.reserve(items.size());
  for (auto& one : running) values.push_back(one.get());
  return values;
}

}  // namespace clusterdetect
