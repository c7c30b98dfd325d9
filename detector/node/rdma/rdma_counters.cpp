#include <fmt/format.h>

#include "core/base/path.h"
#include "node/framework/reading.h"
#include "node/rdma/firmware_reads.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

RdmaCounters read_counters(Gatherer& gatherer, const RdmaPort& port) {
  // A line NAME=COUNT for each, or only one line, which says why not.
  const auto read = [&](const Machine& machine) {
    Strings paths;
    for (const char* name : {"link_error_recovery", "local_link_integrity_errors", "symbol_error",
                             "port_rcv_errors"}) {
      paths.push_back(
          fmt::format("{}/ports/{}/counters/{}", port.device.directory(), port.number, name));
    }
    const FirmwareReads reads = read_from_firmware(machine, paths, gatherer.time_left());
    if (!reads.trouble.empty()) return Fact{reads.trouble};
    Fact lines;
    for (std::size_t i = 0; i < paths.size(); ++i) {
      lines.push_back(fmt::format("{}={}", name_of(paths[i]), trim(reads.texts[i])));
    }
    return lines;
  };
  const Fact& lines = gatherer.host().ask("rdma-counters " + port.name(), read);
  if (lines.size() == 1) {
    return {{}, {fmt::format("reading the counters of {} {}", port.name(), lines[0])}};
  }
  PortCounters counters;
  for (const auto& [name, text] : parse_assignments(join(lines, "\n"))) {
    if (const auto count = whole_number(text)) counters[name] = *count;
  }
  if (port.times_downed > 0) counters["link_downed"] = port.times_downed;
  return {{{port.name(), counters}}, {}};
}

}  // namespace

RdmaCounters RdmaCounters::gather(Gatherer& gatherer) {
  const auto read = [&](const RdmaPort& port) {
    return port.is_active() ? read_counters(gatherer, port) : RdmaCounters{};
  };
  RdmaCounters counters;
  for (const auto& some : parallel_map(gatherer.get<RdmaPorts>().all, read)) {
    counters.by_port.insert(some.by_port.begin(), some.by_port.end());
    append(counters.problems, some.problems);
  }
  return counters;
}

}  // namespace clusterdetect
