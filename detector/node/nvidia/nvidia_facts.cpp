#include "node/nvidia/nvidia_facts.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "node/framework/pci.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

// nvidia-smi's exit statuses.
constexpr int kNoPermission = 4;
constexpr int kNoDevice = 6;
constexpr int kNoPowerCable = 8;
constexpr int kNoDriver = 9;
constexpr int kNoLibrary = 12;
constexpr int kCorruptInfoRom = 14;
constexpr int kGpuLost = 15;
constexpr int kVersionMismatch = 18;

DeviceShare nvidia_share(Gatherer& gatherer, std::size_t installed) {
  return device_share(gatherer, installed, "/dev", "nvidia[0-9]*");
}

// Empty if the failure of this call is a fault.
std::string why_no_gpu(Gatherer& gatherer, const ToolRun& run) {
  const int status = run.has_exited() ? run.finished.code : 0;
  if (status != kNoDevice && status != kNoDriver && status != kNoLibrary) return {};
  const auto& pci = gatherer.get<Pci>();
  // Sites give one image to nodes with and without GPUs.
  if (pci.is_listed && pci.nvidia_gpus.empty() && pci.nvidia_screen_cards.empty())
    return kNoNvidiaGpu;
  const bool is_withheld = status == kNoDevice && nvidia_share(gatherer, 0).may_be_subset;
  return is_withheld ? "this job or container was given no GPU" : "";
}

template <class Kind, class Parse>
Kind run_and_parse(Gatherer& gatherer, Parse parse, std::size_t output_limit = Host::kTextLimit) {
  SmiRun run{run_tool(gatherer, split(Kind::kSubject, " "), {}, output_limit)};
  // The answer is whole all the same, and gpu.memory reports the warning in it.
  if (run.has_exited() && run.finished.code == kCorruptInfoRom) run.finished.code = 0;
  if (const std::string why = why_no_gpu(gatherer, run); !why.empty()) {
    run.why_not = why;
    run.has_no_gpu = true;
  }
  auto parsed = parse(run.has_exited() ? std::string_view(run.finished.output) : "");
  return {std::move(run), std::move(parsed)};
}

const char* fix_for(const ToolRun& run) {
  if (!run.has_exited())
    return "look for Xid errors in dmesg; a stuck GPU needs a reset or a reboot";
  switch (run.finished.code) {
    case kNoPermission:
      return "give this user read and write access to /dev/nvidia*";
    case kNoDevice:
      return "look for RmInitAdapter errors in dmesg";
    case kNoPowerCable:
      return "connect the GPU's power cables";
    case kNoDriver:
      return "load the NVIDIA driver (modprobe nvidia), and keep stub libraries off "
             "LD_LIBRARY_PATH; a container gets the driver with --gpus";
    case kNoLibrary:
      return "install the driver's libnvidia-ml.so.1; a container gets it with --gpus";
    case kGpuLost:
      return "a GPU fell off the bus: look for Xid 79 in dmesg, drain the node and restart it";
    case kVersionMismatch:
      return kDriverMismatchFix;
    default:
      return "run the command by hand to see why it fails";
  }
}

// "GPU 0-3", or with its address for one, since a job numbers its GPUs from 0.
std::string gpu_names(const Numbers& indexes, const std::vector<QueriedGpu>& gpus) {
  const std::string& address = gpus.at(indexes.at(0)).address;
  return fmt::format("GPU {}{}", number_ranges(indexes),
                     indexes.size() > 1 || address.empty() ? "" : " (" + address + ")");
}

}  // namespace

NvlinkStatus NvlinkStatus::gather(Gatherer& gatherer) {
  return run_and_parse<NvlinkStatus>(gatherer, parse_nvlink);
}

NvlinkCounters NvlinkCounters::gather(Gatherer& gatherer) {
  return run_and_parse<NvlinkCounters>(gatherer, parse_nvlink);
}

NvlinkCapabilities NvlinkCapabilities::gather(Gatherer& gatherer) {
  return run_and_parse<NvlinkCapabilities>(gatherer, parse_capabilities);
}

GpuTopology GpuTopology::gather(Gatherer& gatherer) {
  return run_and_parse<GpuTopology>(gatherer, parse_topology);
}

GpuDetails GpuDetails::gather(Gatherer& gatherer) {
  // It lists every clock speed of every GPU.
  return run_and_parse<GpuDetails>(gatherer, parse_gpu_query, 4 * Host::kTextLimit);
}

const std::vector<QueriedGpu>& GpuDetails::gpus() const {
  static const std::vector<QueriedGpu> none;
  return query ? query->gpus : none;
}

GpuPresence GpuPresence::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  std::size_t count = std::max({gatherer.get<Pci>().nvidia_gpus.size(),
                                host.list("/proc/driver/nvidia/gpus").size(),
                                host.list("/dev", "nvidia[0-9]*").size()});
  if (count == 0) {
    gatherer.start<NvlinkStatus>();
    count = gatherer.get<GpuDetails>().gpus().size();
    count = std::max(count, gatherer.get<NvlinkStatus>().gpus.size());
  }
  GpuPresence presence{count, nvidia_share(gatherer, count)};
  const auto visible = host.env("CUDA_VISIBLE_DEVICES");
  if (presence.share.may_be_subset && visible) {
    presence.share.usable = std::min(presence.share.usable, split(*visible, ",").size());
  }
  return presence;
}

NvidiaModule NvidiaModule::gather(Gatherer& gatherer) {
  // NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  580.105.08  Release Build ...
  const std::string text = read_value(gatherer.host(), "/proc/driver/nvidia/version");
  NvidiaModule module{{}, contains(text, "Open Kernel Module")};
  for (const auto& word : split(text.substr(0, text.find('\n')), " ")) {
    if (module.version.empty() && contains(word, ".")) module.version = leading_version(word);
  }
  return module;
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
                        {run.finished.termination, run.finished.code,
                         own == std::string::npos ? output : output.substr(own)}};
    verdict.error(shown.complaint(), fix_for(run));
  } else if (!is_understood && !trim(output).empty()) {
    verdict.error(run.not_understood(), fix_for(run));
  }
  return verdict;
}

Verdict judge_each_gpu(const GpuDetails& details, const std::string& if_silent,
                       const std::function<Verdict(const QueriedGpu&)>& judge) {
  if (!details.run.was_run()) return skipped(details.run.why_not);
  if (details.run.has_declined()) return skipped(details.run.complaint());
  Verdict verdict = judge_nvidia_call(details.run, details.query.has_value());
  if (verdict.findings.empty()) verdict.raw_output.clear();  // its tail is a list of clock speeds
  std::map<std::tuple<std::string, Status, std::string>, Numbers> alike;
  std::map<std::string, Strings> traits;
  std::uint64_t index = 0;
  for (const auto& gpu : details.gpus()) {
    const Verdict own =
        gpu.is_lost ? Verdict().error("it does not answer", "see gpu.count") : judge(gpu);
    for (const auto& [status, text, fix] : own.findings)
      alike[{text, status, fix}].push_back(index);
    for (const auto& [name, value] : own.traits) traits[name].push_back(value);
    ++index;
  }
  for (const auto& [finding, indexes] : alike) {
    const auto& [text, status, fix] = finding;
    verdict.add(status, gpu_names(indexes, details.gpus()) + ": " + text, fix);
  }
  for (const auto& [name, values] : traits) verdict.traits[name] = distinct(values);
  return verdict.findings.empty() ? verdict.note(if_silent) : verdict;
}

}  // namespace clusterdetect
