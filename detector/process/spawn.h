// Starting a child, for run.cpp. This is the only user of Boost.Process.
#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "core/host/machine.h"

namespace clusterdetect {

// The leader of a new process group. The caller reaps it and closes `output`.
struct Child {
  pid_t id = -1;
  int output = -1;
};

// Both throw std::system_error.
Child spawn_program(const Strings& words, const Variables& environment);
Child spawn_copy(const std::function<std::string()>& work);

}  // namespace clusterdetect
