// Two processes sum their numbers over loopback TCP. Usage: allreduce EMPTY_DIRECTORY
#include <gloo/allreduce.h>
#include <gloo/barrier.h>
#include <gloo/config.h>
#include <gloo/math.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/file_store.h>
#include <gloo/transport/tcp/device.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>

#if GLOO_HAVE_TRANSPORT_IBVERBS
#include <gloo/transport/ibverbs/device.h>
#endif

namespace {

int sum_over_ranks(int rank, const char* meeting_place) {
  auto device = gloo::transport::tcp::CreateDevice("127.0.0.1");
  gloo::rendezvous::FileStore store(meeting_place);
  auto context = std::make_shared<gloo::rendezvous::Context>(rank, 2);
  context->connectFullMesh(store, device);

  int value = 20 + 2 * rank;
  gloo::AllreduceOptions options(context);
  options.setOutput(&value, 1);
  options.setReduceFunction(
      static_cast<void (*)(void*, const void*, const void*, size_t)>(&gloo::sum<int>));
  gloo::allreduce(options);

  gloo::BarrierOptions all_done(context);
  gloo::barrier(all_done);
  return value;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const pid_t child = fork();
  const int sum = sum_over_ranks(child == 0 ? 1 : 0, argv[1]);
  if (child == 0) return sum == 42 ? 0 : 1;
  int status = 0;
  waitpid(child, &status, 0);
  std::cout << "sum: " << sum << "\n";
#if GLOO_HAVE_TRANSPORT_IBVERBS
  std::cout << "verbs devices: " << gloo::transport::ibverbs::getDeviceNames().size() << "\n";
#endif
  return sum == 42 && status == 0 ? 0 : 1;
}
