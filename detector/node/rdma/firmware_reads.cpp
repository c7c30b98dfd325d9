#include "node/rdma/firmware_reads.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/split.hpp>

#include "process/run.h"

namespace clusterdetect {
namespace {

constexpr std::size_t kLongestAttribute = 1024;

// Prints each file, and a zero byte after it. It allocates nothing, because another thread may
// have held the allocator's lock at the fork.
void print_attributes(const Strings& paths) {
  for (const auto& path : paths) {
    std::array<char, kLongestAttribute + 1> text{};
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY);
    const auto size = std::max<ssize_t>(::read(descriptor, text.data(), kLongestAttribute), 0);
    ::close(descriptor);
    std::replace(text.begin(), text.begin() + size, '\0', ' ');
    if (::write(STDOUT_FILENO, text.data(), static_cast<std::size_t>(size) + 1) <= size) ::_exit(1);
  }
}

}  // namespace

FirmwareReads read_from_firmware(const Machine& machine, const Strings& paths,
                                 std::chrono::milliseconds deadline) {
  FirmwareReads reads;
  if (machine.is_rooted()) {
    for (const auto& path : paths)
      reads.texts.push_back(machine.open(path).read_to_end(kLongestAttribute));
    return reads;
  }
  const auto print = [&] {
    print_attributes(paths);
    return std::string();
  };
  const Finished finished = run_apart(print, deadline);
  if (!finished.succeeded()) return {{}, finished.ending()};
  boost::split(reads.texts, finished.output, [](char c) { return c == '\0'; });
  reads.texts.resize(paths.size());
  return reads;
}

}  // namespace clusterdetect
