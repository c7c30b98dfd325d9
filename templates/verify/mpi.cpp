// Usage: verify_mpi RANKS
#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "say.h"

namespace {

using std::to_string;

struct World {
  int rank = -1;
  int size = 0;

  // Aborts the whole job, since the other ranks would wait for this one for ever.
  void require(bool holds, const std::string& cause) const {
    if (holds) return;
    say("fail", "rank " + to_string(rank) + ": " + cause);
    // MPICH's launcher drops the output that it has not yet passed on when a rank aborts.
    sleep(1);
    MPI_Abort(MPI_COMM_WORLD, 1);
    std::_Exit(1);
  }

  void check(int status, const std::string& call) const {
    if (status == MPI_SUCCESS) return;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(status, text, &length);
    require(false, call + " failed: " + text);
  }

  // Only once every rank has come this far.
  void passed(const std::string& step) const {
    check(MPI_Barrier(MPI_COMM_WORLD), "MPI_Barrier");
    if (rank == 0) say("pass", step);
  }
};

void check_size(const World& world, int asked) {
  const std::string found = "the world's size is " + to_string(world.size);
  if (world.size == 1 && asked > 1) say("singleton", "yes");
  world.require(world.size == asked, found + ", not " + to_string(asked) +
                                         (world.size == 1 ? ": the ranks are singletons" : ""));
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "MPI_LOCALNRANKS"}) {
    const char* value = std::getenv(name);
    if (value == nullptr) continue;
    const bool is_local = std::string(name) == "MPI_LOCALNRANKS";
    world.require(is_local ? std::atoi(value) <= world.size : std::atoi(value) == world.size,
                  found + ", but the launcher says " + name + "=" + value);
  }
  world.passed(found + ", as was asked and as the launcher says");
}

void check_send_and_receive(const World& world) {
  // Large enough to leave the path that small messages take.
  constexpr int kCount = 1 << 16;
  const int next = (world.rank + 1) % world.size;
  const int previous = (world.rank + world.size - 1) % world.size;
  std::vector<int> sent(kCount, world.rank + 1);
  std::vector<int> received(kCount, 0);
  MPI_Request request;
  world.check(MPI_Irecv(received.data(), kCount, MPI_INT, previous, 0, MPI_COMM_WORLD, &request),
              "MPI_Irecv");
  world.check(MPI_Send(sent.data(), kCount, MPI_INT, next, 0, MPI_COMM_WORLD), "MPI_Send");
  world.check(MPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Wait");
  world.require(received == std::vector<int>(kCount, previous + 1),
                "wrong data received from rank " + to_string(previous));
  world.passed("send and receive");
}

void check_broadcast(const World& world) {
  constexpr int kValue = 271828;
  int value = world.rank == 0 ? kValue : 0;
  world.check(MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD), "MPI_Bcast");
  world.require(value == kValue,
                "broadcast gave " + to_string(value) + ", not " + to_string(kValue));
  world.passed("broadcast");
}

void check_allreduce(const World& world) {
  const auto reduce = [&](MPI_Op operation, const std::string& name, int expected) {
    int own = world.rank + 1;
    int result = 0;
    world.check(MPI_Allreduce(&own, &result, 1, MPI_INT, operation, MPI_COMM_WORLD),
                "MPI_Allreduce");
    world.require(result == expected, "allreduce with " + name + " gave " + to_string(result) +
                                          ", not " + to_string(expected));
  };
  reduce(MPI_SUM, "SUM", world.size * (world.size + 1) / 2);
  reduce(MPI_MIN, "MIN", 1);
  reduce(MPI_MAX, "MAX", world.size);
  world.passed("allreduce with SUM, MIN and MAX");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const int asked = std::atoi(argv[1]);
  World world;
  MPI_Init(&argc, &argv);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  world.check(MPI_Comm_rank(MPI_COMM_WORLD, &world.rank), "MPI_Comm_rank");
  world.check(MPI_Comm_size(MPI_COMM_WORLD, &world.size), "MPI_Comm_size");
  check_size(world, asked);
  check_send_and_receive(world);
  check_broadcast(world);
  check_allreduce(world);
  return MPI_Finalize() == MPI_SUCCESS ? 0 : 1;
}
