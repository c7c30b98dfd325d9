// What include(ClusterDetect) runs: `probe QUESTION REQUEST` prints the reply, and `probe --inputs`
// prints the manifest. See docs/protocol.md.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "core/configure/questions.h"
#include "core/host/heap.h"

int main(int argc, char** argv) {
  using namespace clusterdetect;
  prepare_heap();
  const bool wants_manifest = argc == 2 && std::strcmp(argv[1], "--inputs") == 0;
  if (!wants_manifest && argc != 3) {
    (void)std::fputs("This program belongs to include(ClusterDetect). Try `detect`.\n", stderr);
    return 2;
  }
  try {
    Host host{Machine()};
    const std::string reply =
        wants_manifest ? configure_manifest()
                       : answer_question(host, question_named(argv[1]), read_records(argv[2]));
    const bool is_written = std::fwrite(reply.data(), 1, reply.size(), stdout) == reply.size() &&
                            std::fflush(stdout) == 0;
    std::_Exit(is_written ? 0 : 1);  // freeing all would take a twentieth of the run
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
