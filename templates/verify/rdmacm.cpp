// Opens a channel to the kernel's connection manager. It connects to nothing.
#include <rdma/rdma_cma.h>

#include <cerrno>
#include <cstring>
#include <string>

#include "say.h"

int main() {
  rdma_event_channel* channel = rdma_create_event_channel();
  rdma_cm_id* id = nullptr;
  if (channel == nullptr || rdma_create_id(channel, &id, nullptr, RDMA_PS_TCP) != 0) {
    const std::string cause = std::strerror(errno);
    say("fail",
        (channel == nullptr ? "rdma_create_event_channel failed: " : "rdma_create_id failed: ") +
            cause);
    return 1;
  }
  rdma_destroy_id(id);
  rdma_destroy_event_channel(channel);
  say("pass", "opened an event channel and an identifier");
  return 0;
}
