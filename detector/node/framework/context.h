// Where this process runs, which decides how much of the node it can see.
#pragma once

#include <string>

#include "node/framework/gatherer.h"

namespace clusterdetect {

enum class Scheduler { kNone, kSlurm, kPbs, kLsf, kFlux };
enum class Container { kNone, kPlain, kPod };

struct RunContext {
  static constexpr const char* kSubject = "this process's job and container";
  static RunContext gather(Gatherer& gatherer);

  Scheduler scheduler = Scheduler::kNone;
  Container container = Container::kNone;
  bool has_runtime_variable = false;  // a container runtime announces itself in the environment
  bool is_service = false;

  [[nodiscard]] bool is_job() const { return scheduler != Scheduler::kNone; }
  [[nodiscard]] bool is_container() const { return container != Container::kNone; }
};

// How much of one kind of device this process was given.
struct DeviceShare {
  bool may_be_subset = false;
  std::size_t usable = 0;  // at most
};

// `pattern` matches a device node in `directory` for each of the `installed` devices.
DeviceShare device_share(Gatherer& gatherer, std::size_t installed, const std::string& directory,
                         const std::string& pattern);

bool is_virtual_machine(Host& host);

}  // namespace clusterdetect
