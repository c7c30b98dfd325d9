#include "node/rdma/firmware_reads.h"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>

#include "process/run.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

constexpr std::size_t kLongestAttribute = 1024;

}  // namespace

void print_attributes(const Strings& paths) {
  for (const auto& path : paths) {
    std::string text = File(path).read_to_end(kLongestAttribute);
    std::replace(text.begin(), text.end(), '\0', ' ');
    print_result(text + '\0');
  }
}

FirmwareReads read_from_firmware(const Machine& machine, const Strings& paths,
                                 std::chrono::milliseconds deadline) {
  FirmwareReads reads;
  if (machine.is_rooted()) {
    for (const auto& path : paths)
      reads.texts.push_back(machine.open(path).read_to_end(kLongestAttribute));
    return reads;
  }
  // This name still leads to our program after an upgrade has replaced its file.
  Strings words = {"/proc/self/exe", kPrintAttributesOption};
  append(words, paths);
  const CommandResult finished = run_command({words, deadline});
  if (!finished.succeeded()) return {{}, finished.ending()};
  boost::split(reads.texts, finished.output, [](char c) { return c == '\0'; });
  reads.texts.resize(paths.size());
  return reads;
}

}  // namespace clusterdetect
