#include "node/nvidia/nvidia_facts.h"

#include <algorithm>

#include "node/framework/pci.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

template <class Kind, class Parse>
Kind run_and_parse(Gatherer& gatherer, Parse parse, std::size_t output_limit = Host::kTextLimit) {
  ToolRun run = run_tool(gatherer, split(Kind::kSubject, " "), {}, output_limit);
  auto parsed = parse(run.has_exited() ? std::string_view(run.finished.output) : "");
  return {std::move(run), std::move(parsed)};
}

const char* fix_for(const ToolRun& run) {
  if (!run.has_exited())
    return "look for Xid errors in dmesg; a stuck GPU needs a reset or a reboot";
  switch (run.finished.code) {
    case 9:
      return "load the NVIDIA driver (modprobe nvidia), and keep stub libraries off "
             "LD_LIBRARY_PATH";
    case 12:
      return "install the driver's libnvidia-ml.so.1; a container gets it with --gpus";
    case 15:
      return "a GPU fell off the bus: look for Xid 79 in dmesg, and power-cycle the node";
    default:
      return "run the command by hand to see why it fails";
  }
}

}  // namespace

NvlinkStatus NvlinkStatus::gather(Gatherer& gatherer) {
  return run_and_parse<NvlinkStatus>(gatherer, parse_nvlink);
}

NvlinkCounters NvlinkCounters::gather(Gatherer& gatherer) {
  return run_and_parse<NvlinkCounters>(gatherer, parse_nvlink);
}

GpuTopology GpuTopology::gather(Gatherer& gatherer) {
  return run_and_parse<GpuTopology>(gatherer, parse_topology);
}

GpuDetails GpuDetails::gather(Gatherer& gatherer) {
  // It lists every clock speed of every GPU.
  return run_and_parse<GpuDetails>(gatherer, parse_gpu_query, 4 * Host::kTextLimit);
}

GpuPresence GpuPresence::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  std::size_t count =
      std::max({gatherer.get<Pci>().gpus.size(), host.list("/proc/driver/nvidia/gpus").size(),
                host.list("/dev", "nvidia[0-9]*").size()});
  if (count == 0) {
    gatherer.start<NvlinkStatus>();
    const auto& query = gatherer.get<GpuDetails>().query;
    count = std::max(query ? query->gpus.size() : 0, gatherer.get<NvlinkStatus>().gpus.size());
  }
  return {count, may_see_subset(host, "nvidia[0-9]*")};
}

Verdict judge_nvidia_call(const ToolRun& run, bool is_understood) {
  Verdict verdict;
  const std::string& output = run.finished.output;
  verdict.raw_output = tail_of(output);
  if (!run.finished.succeeded()) {
    // Its own complaint may follow a banner of warnings.
    const auto own = run.has_exited() ? output.find("NVIDIA-SMI ") : std::string::npos;
    const ToolRun shown{run.name,
                        {},
                        {run.finished.how, run.finished.code,
                         own == std::string::npos ? output : output.substr(own)}};
    verdict.error(shown.complaint(), fix_for(run));
  } else if (!is_understood && !trim(output).empty()) {
    verdict.error(run.not_understood(), fix_for(run));
  }
  return verdict;
}

}  // namespace clusterdetect
