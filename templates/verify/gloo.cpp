// Usage: verify_gloo STORE_DIRECTORY [DEVICE PORT GID_INDEX]
#include <gloo/allreduce_ring.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/file_store.h>
#include <gloo/transport/tcp/device.h>
#ifdef WITH_VERBS
#include <gloo/transport/ibverbs/device.h>
#endif
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "say.h"

namespace {

using Arguments = std::vector<std::string>;
using Device = std::shared_ptr<gloo::transport::Device>;
constexpr int kRanks = 2;

Device make_device(const Arguments& arguments) {
#ifdef WITH_VERBS
  if (arguments.size() == 4) {
    gloo::transport::ibverbs::attr port;
    port.name = arguments[1];
    port.port = std::stoi(arguments[2]);
    port.index = std::stoi(arguments[3]);
    return gloo::transport::ibverbs::CreateDevice(port);
  }
#endif
  if (arguments.size() != 1) throw std::runtime_error("built without the verbs transport");
  return gloo::transport::tcp::CreateDevice("127.0.0.1");
}

// Gloo took the store by reference until 2025, and by shared pointer since.
struct AnyStore {
  std::shared_ptr<gloo::rendezvous::Store> store;
  operator gloo::rendezvous::Store&() const { return *store; }
  operator std::shared_ptr<gloo::rendezvous::Store>() const { return store; }
};

[[noreturn]] void run_rank(int rank, const Arguments& arguments) {
  try {
    Device device = make_device(arguments);
    const auto store = std::make_shared<gloo::rendezvous::FileStore>(arguments[0]);
    const auto context = std::make_shared<gloo::rendezvous::Context>(rank, kRanks);
    context->connectFullMesh(AnyStore{store}, device);
    std::vector<int> values(1024, rank + 1);
    gloo::AllreduceRing<int> allreduce(context, {values.data()}, static_cast<int>(values.size()));
    allreduce.run();
    if (values != std::vector<int>(values.size(), 3)) throw std::runtime_error("the sum is wrong");
    // Leaving early would cut off sends that the other rank still waits for.
    store->set("done" + std::to_string(rank), {'y'});
    store->wait({"done" + std::to_string(1 - rank)});
    std::_Exit(0);
  } catch (const std::exception& error) {
    say("fail", "rank " + std::to_string(rank) + ": " + error.what());
    std::_Exit(1);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const Arguments arguments(argv + 1, argv + argc);
  pid_t ranks[kRanks] = {};
  for (int rank = 0; rank < kRanks; ++rank) {
    ranks[rank] = fork();
    if (ranks[rank] < 0) return 1;
    if (ranks[rank] == 0) run_rank(rank, arguments);
  }
  for (int ended = 0; ended < kRanks; ++ended) {
    int status = 0;
    const int rank = wait(&status) == ranks[0] ? 0 : 1;
    if (status == 0) continue;
    if (WIFSIGNALED(status)) {
      say("fail",
          "rank " + std::to_string(rank) + ": ended by signal " + std::to_string(WTERMSIG(status)));
    }
    if (ended == 0) kill(ranks[1 - rank], SIGKILL);
    return 1;
  }
  say("pass", "allreduce between two processes over " +
                  (argc == 2 ? "loopback TCP" : "verbs on " + arguments[1] + ":" + arguments[2]));
  return 0;
}
