// Usage: verify_ibverbs DEVICE...
#include <infiniband/verbs.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <vector>

#include "say.h"

namespace {

bool register_memory(ibv_device* device, const std::string& name) {
  std::vector<char> memory(1 << 20);
  ibv_context* context = ibv_open_device(device);
  ibv_pd* domain = context == nullptr ? nullptr : ibv_alloc_pd(context);
  ibv_mr* region = domain == nullptr
                       ? nullptr
                       : ibv_reg_mr(domain, memory.data(), memory.size(), IBV_ACCESS_LOCAL_WRITE);
  const std::string cause = std::strerror(errno);
  if (region != nullptr) {
    say("pass", name + ": opened, and 1 MiB registered");
    ibv_dereg_mr(region);
  } else if (context == nullptr) {
    say("fail", name + ": ibv_open_device failed: " + cause);
  } else {
    say("fail",
        name + (domain == nullptr ? ": ibv_alloc_pd" : ": ibv_reg_mr") + " failed: " + cause);
  }
  if (domain != nullptr) ibv_dealloc_pd(domain);
  if (context != nullptr) ibv_close_device(context);
  return region != nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  int count = 0;
  ibv_device** devices = ibv_get_device_list(&count);
  bool all_work = true;
  for (const std::string& name : std::vector<std::string>(argv + 1, argv + argc)) {
    int index = 0;
    while (index < count && name != ibv_get_device_name(devices[index])) ++index;
    if (index == count) say("fail", name + ": libibverbs does not list it");
    all_work = index < count && register_memory(devices[index], name) && all_work;
  }
  if (devices != nullptr) ibv_free_device_list(devices);
  return all_work ? 0 : 1;
}
