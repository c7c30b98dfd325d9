// What include(ClusterDetect) runs: `probe REQUEST` prints CMake code, and `probe --inputs` tells
// what a request holds.
#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "core/configure/configure.h"

int main(int argc, char** argv) {
  using namespace clusterdetect;
  constexpr std::size_t kLargestRequest = std::size_t{64} << 20U;
  if (argc != 2) {
    (void)std::fputs("This program belongs to include(ClusterDetect). Try `detect`.\n", stderr);
    return 2;
  }
  try {
    std::string reply;
    if (std::strcmp(argv[1], "--inputs") == 0) {
      reply = configure_request_template();
    } else {
      File request(argv[1]);
      const std::string text = request.read_to_end(kLargestRequest);
      if (request.error() != 0)
        throw std::runtime_error(argv[1] + std::string(": ") + std::strerror(request.error()));
      Host host{Machine()};
      reply = answer_configure_request(host, parse_configure_request(text));
    }
    return std::fwrite(reply.data(), 1, reply.size(), stdout) == reply.size() &&
                   std::fflush(stdout) == 0
               ? 0
               : 1;
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
