#include "node/amd/amd_facts.h"

#include <algorithm>

#include "core/base/path.h"
#include "node/framework/reading.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

// xgmi_error is left alone, because reading it clears it.
AmdGpu read_amd_gpu(Host& host, const PciDevice& device) {
  const auto attribute = [&](const char* name) {
    return printable(read_value(host, join_path(device.directory(), name)));
  };
  AmdGpu gpu{device, "AMD " + device.model, {}, {}, {}};
  // A desktop's GPU may sleep, and a read would wake it.
  if (attribute("power/runtime_status") == "suspended") return gpu;
  if (const std::string name = attribute("product_name"); !name.empty()) gpu.name = name;
  gpu.firmware = attribute("vbios_version");
  gpu.hive = attribute("xgmi_hive_info/xgmi_hive_id");
  const Strings links = split(attribute("xgmi_num_links"), " ");  // one count for each GPU
  if (!links.empty()) {
    gpu.xgmi_peers =
        links.size() - static_cast<std::size_t>(std::count(links.begin(), links.end(), "00"));
  }
  return gpu;
}

AmdRasState read_ras(Host& host, const PciDevice& device) {
  const std::string directory = device.directory() + "/ras";
  AmdRasState state{device.address, {}, {}, {}};
  for (const auto& file : host.list(directory)) {
    if (!ends_with(file, "_err_count") && !starts_with(file, "aca_")) continue;
    const std::string block = replace_all(replace_all(file, "_err_count", ""), "aca_", "");
    const std::string text = read_value(host, join_path(directory, file));
    if (const auto counts = parse_ras_counts(text)) {
      RasCounts& known = state.blocks[block];
      known = {std::max(known.uncorrectable, counts->uncorrectable),
               std::max(known.deferred, counts->deferred)};
    } else if (!text.empty()) {  // a block that cannot count gives no text at all
      state.unanswered_blocks.push_back(block);
    }
  }
  state.pages = parse_bad_pages(read_value(host, directory + "/gpu_vram_bad_pages"));
  return state;
}

}  // namespace

AmdGpus AmdGpus::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  AmdGpus gpus;
  for (const auto& device : gatherer.get<Pci>().amd_gpus)
    gpus.all.push_back(read_amd_gpu(host, device));
  if (!gpus.all.empty()) gpus.driver_version = read_value(host, "/sys/module/amdgpu/version");
  return gpus;
}

AmdRas AmdRas::gather(Gatherer& gatherer) {
  const auto read = [&](const PciDevice& device) { return read_ras(gatherer.host(), device); };
  AmdRas ras;
  for (auto& state : parallel_map(gatherer.get<Pci>().amd_gpus, read)) {
    const BadPages& pages = state.pages;
    if (state.blocks.size() + state.unanswered_blocks.size() + pages.retired + pages.pending +
            pages.unretirable >
        0) {
      ras.all.push_back(std::move(state));
    }
  }
  return ras;
}

std::optional<RasCounts> parse_ras_counts(std::string_view text) {
  Variables values = parse_assignments(replace_all(std::string(text), ":", "="));
  const auto uncorrectable = whole_number(values["ue"]);
  if (!uncorrectable) return {};
  return RasCounts{*uncorrectable, whole_number(values["de"]).value_or(0)};
}

BadPages parse_bad_pages(std::string_view text) {
  BadPages pages;
  for (const auto& line : split(text, "\n")) {
    if (ends_with(line, ": R")) ++pages.retired;
    if (ends_with(line, ": P")) ++pages.pending;
    if (ends_with(line, ": F")) ++pages.unretirable;
  }
  return pages;
}

}  // namespace clusterdetect
