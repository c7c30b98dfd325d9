// On EFA, verbs alone is not enough: NCCL needs the OFI plugin, and that needs libfabric.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "node/framework/registry.h"
#include "node/nvidia/nvidia_facts.h"
#include "node/rdma/nccl_plugins.h"
#include "node/rdma/nccl_settings.h"
#include "node/rdma/rdma_facts.h"

namespace clusterdetect {
namespace {

struct EfaPart {
  std::string name;
  std::string loaded;     // what the loader finds
  std::string installed;  // where the EFA installer put it
};

struct EfaSoftware {
  static constexpr const char* kSubject = "the EFA software";
  static EfaSoftware gather(Gatherer& gatherer);

  bool has_device = false;
  bool needs_plugin = false;
  NcclPlugin found;  // the one that loads, else one that is found, else the first that NCCL tries
  EfaPart plugin;
  EfaPart fabric;
};

std::string installed_copy(Host& host, const Strings& prefixes, const std::string& name) {
  for (const auto& prefix : prefixes) {
    for (const char* below : {"lib*", "lib/*-linux-gnu", "install/lib"}) {
      const Strings paths = host.glob(fmt::format("{}/{}/{}", prefix, below, name));
      if (!paths.empty()) return paths[0];
    }
  }
  return {};
}

EfaSoftware EfaSoftware::gather(Gatherer& gatherer) {
  const auto& devices = gatherer.get<RdmaDevices>().all;
  if (std::none_of(devices.begin(), devices.end(), std::mem_fn(&RdmaDevice::is_efa))) return {};
  Host& host = gatherer.host();
  EfaSoftware software;
  software.has_device = true;
  software.needs_plugin = gatherer.get<GpuPresence>().count > 0;
  for (const auto& plugin : gatherer.get<NcclPlugins>().all) {
    const NcclPlugin& known = software.found;
    if (known.file.empty() || (!known.loads() && plugin.loads()) ||
        (known.path.empty() && !plugin.path.empty())) {
      software.found = plugin;
    }
    if (!software.plugin.installed.empty()) continue;
    software.plugin.installed =
        installed_copy(host, {"/opt/amazon/*ofi-nccl", "/opt/aws-ofi-nccl"}, name_of(plugin.file));
  }
  software.plugin.name = software.found.file;
  software.plugin.loaded = software.found.path;
  // The plugin's own run path may bring it.
  software.fabric = {kLibfabricFile, software.found.libfabric,
                     installed_copy(host, {"/opt/amazon/efa"}, kLibfabricFile)};
  if (software.fabric.loaded.empty())
    software.fabric.loaded = native_loader(host).find(kLibfabricFile).path;
  return software;
}

void judge_efa_part(Verdict& verdict, const EfaPart& part, const EfaSoftware& software) {
  if (!part.loaded.empty()) {
    verdict.pass(fmt::format("{} is found in {}", part.name, parent_of(part.loaded)));
  } else if (part.installed.empty()) {
    verdict.warn(part.name + " is not installed, so NCCL would use sockets instead of EFA");
  } else {
    Strings directories;
    for (const EfaPart* one : {&software.plugin, &software.fabric}) {
      if (one->loaded.empty() && !one->installed.empty())
        add_once(directories, parent_of(one->installed));
    }
    verdict.fail(fmt::format("{} is in {}, where the loader does not look, so NCCL uses sockets",
                             part.name, parent_of(part.installed)),
                 fmt::format("export LD_LIBRARY_PATH={}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}",
                             join(directories, ":")));
  }
}

Verdict judge_efa(const EfaSoftware& software, const NcclSettings& settings) {
  if (!software.has_device) return skipped("no EFA device");
  const NcclPlugin& found = software.found;
  // Without a GPU or a plugin, libfabric is for MPI, whose own run path finds it.
  if (!software.needs_plugin && !settings.net_plugin.is_set() && found.path.empty() &&
      software.plugin.installed.empty()) {
    return skipped("without an NVIDIA GPU, EFA needs no NCCL plugin");
  }
  Verdict verdict;
  if (found.file.empty()) {
    return verdict.add(
        software.needs_plugin ? Status::kWarn : Status::kSkip,
        settings.net_plugin.description + " turns the plugin off, so NCCL uses sockets",
        "unset NCCL_NET_PLUGIN, unless that is meant");
  }
  if (!found.problem.empty() && found.missing != Strings{kLibfabricFile}) {
    verdict.fail(
        fmt::format("{} cannot be loaded, so NCCL uses sockets: {}", found.path, found.problem),
        "install what the plugin needs, or put it on LD_LIBRARY_PATH");
  }
  judge_efa_part(verdict, software.plugin, software);
  judge_efa_part(verdict, software.fabric, software);
  return software.needs_plugin ? verdict : verdict.soften();
}

}  // namespace

Checks efa_checks() {
  return {make_check("rdma.efa", "On EFA, the loader finds NCCL's OFI plugin and libfabric",
                     "run the EFA installer, which brings libfabric and aws-ofi-nccl", judge_efa)};
}

}  // namespace clusterdetect
