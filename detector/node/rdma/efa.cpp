// On EFA, verbs alone is not enough: NCCL needs the OFI plugin, and that needs libfabric.
#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "core/binary/architecture.h"
#include "core/binary/loader.h"
#include "node/framework/catalogue.h"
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
  std::vector<EfaPart> parts;  // none without an EFA device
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

EfaPart read_plugin(Host& host, Loader& loader, const std::string& chosen) {
  const Strings names = chosen.empty() ? Strings{"libnccl-net.so"}
                                       : Strings{fmt::format("libnccl-net-{}.so", chosen), chosen};
  EfaPart plugin{contains(chosen, ".so") ? chosen : names[0], {}, {}};
  for (const auto& name : names) {
    if (!plugin.loaded.empty()) break;
    plugin.loaded = contains(name, "/") && host.is_file(name) ? name : loader.find(name).path;
  }
  plugin.installed =
      installed_copy(host, {"/opt/amazon/*ofi-nccl", "/opt/aws-ofi-nccl"}, name_of(plugin.name));
  return plugin;
}

EfaSoftware EfaSoftware::gather(Gatherer& gatherer) {
  const auto& devices = gatherer.get<RdmaDevices>().all;
  if (std::none_of(devices.begin(), devices.end(), std::mem_fn(&RdmaDevice::is_efa))) return {};
  Host& host = gatherer.host();
  Loader loader(host, current_loader_settings(host, architecture_named(host.processor())));
  const EfaPart plugin = read_plugin(host, loader, gatherer.get<NcclSettings>().net_plugin.value);
  EfaPart fabric{"libfabric.so.1", {}, {}};
  fabric.loaded = loader.find(fabric.name).path;
  fabric.installed = installed_copy(host, {"/opt/amazon/efa"}, fabric.name);
  if (!plugin.loaded.empty()) {
    // The plugin's own run path may bring it.
    for (const auto& library : loader.load(plugin.loaded)) {
      if (library.name == fabric.name) fabric.loaded = library.path;
    }
  }
  return {{plugin, fabric}};
}

Verdict judge_efa(const EfaSoftware& software) {
  if (software.parts.empty()) return skipped("no EFA device");
  Strings directories;
  for (const auto& part : software.parts) {
    if (part.loaded.empty()) add_once(directories, parent_of(part.installed));
  }
  Verdict verdict;
  for (const auto& part : software.parts) {
    if (!part.loaded.empty()) {
      verdict.pass(fmt::format("{} loads from {}", part.name, parent_of(part.loaded)));
    } else if (part.installed.empty()) {
      verdict.warn(part.name + " is not installed, so NCCL would use sockets instead of EFA");
    } else {
      verdict.fail(
          fmt::format("{} is in {}, where the loader does not look, so NCCL uses sockets",
                      part.name, parent_of(part.installed)),
          fmt::format("export LD_LIBRARY_PATH={}:$LD_LIBRARY_PATH", join(directories, ":")));
    }
  }
  return verdict;
}

}  // namespace

Checks efa_checks() {
  return {make_check("rdma.efa", "On EFA, the loader finds NCCL's OFI plugin and libfabric",
                     "run the EFA installer, which brings libfabric and aws-ofi-nccl", judge_efa)};
}

}  // namespace clusterdetect
