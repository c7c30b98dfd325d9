// Whether the network plugins that NCCL tries can be loaded.
#include "node/rdma/nccl_plugins.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/rdma/nccl_settings.h"

namespace clusterdetect {
namespace {

// A program that runs NCCL has these loaded already, wherever they came from.
bool is_in_every_job(const std::string& name) {
  return has({"libc", "libm", "libdl", "librt", "libpthread", "libgcc_s", "libstdc++", "libcuda",
              "libcudart", "libnccl", "libamdhip64"},
             name.substr(0, name.find(".so"))) ||
         starts_with(name, "ld-linux");
}

NcclPlugin read_plugin(Host& host, Loader& loader, const std::string& name) {
  Strings files = {name};
  if (!contains(name, "/") && !(starts_with(name, "lib") && contains(name, ".so"))) {
    files.push_back(fmt::format("libnccl-net-{}.so", name));
  }
  NcclPlugin plugin{files.back(), {}, {}, {}, {}};
  // conda's NCCL has the environment's directory as its run path.
  const std::string conda = env_value(host, "CONDA_PREFIX");
  for (const auto& file : files) {
    const std::string direct = contains(file, "/") ? file : join_path(conda, "lib/" + file);
    if (plugin.path.empty() && !contains(file, "/")) plugin.path = loader.find(file).path;
    if (plugin.path.empty() && (contains(file, "/") || !conda.empty()) && host.is_file(direct))
      plugin.path = direct;
  }
  if (plugin.path.empty()) return plugin;
  plugin.problem = loader.binary(plugin.path).problem;
  const auto is_its_own = [](const Loaded& need) { return !is_in_every_job(need.name); };
  for (const auto& library : loader.load(plugin.path, is_its_own)) {
    if (library.path.empty()) add_once(plugin.missing, library.name);
    if (library.name == kLibfabricFile) plugin.libfabric = library.path;
  }
  if (!plugin.missing.empty())
    plugin.problem = "the loader does not find " + join(plugin.missing, ", ");
  return plugin;
}

Verdict judge_plugins(const NcclPlugins& plugins, const NcclSettings& settings) {
  const NcclPlugin* working = plugins.first_that_loads();
  Verdict verdict;
  for (const auto& plugin : plugins.all) {
    // A list may well serve several kinds of node.
    const Status status = working == nullptr ? Status::kWarn : Status::kSkip;
    if (plugin.loads()) {
      verdict.pass(plugin.path + " loads");
    } else if (!plugin.path.empty()) {
      verdict.add(status, fmt::format("{} cannot be loaded: {}", plugin.path, plugin.problem),
                  "install what the plugin needs, or put it on LD_LIBRARY_PATH");
    } else if (settings.net_plugin.is_set()) {
      verdict.add(status, fmt::format("{}: the loader does not find {}",
                                      settings.net_plugin.description, plugin.file));
    }
  }
  if (working == nullptr && settings.net.is_set() &&
      !has({"ib", "socket"}, lower(settings.net.value))) {
    verdict.fail(settings.net.description +
                 " needs a plugin, and none loads, so NCCL does not start");
  }
  return verdict.findings.empty() ? skipped("NCCL has no network plugin here") : verdict;
}

}  // namespace

NcclPlugins NcclPlugins::gather(Gatherer& gatherer) {
  const NcclSetting& setting = gatherer.get<NcclSettings>().net_plugin;
  if (lower(setting.value) == "none") return {};
  Loader loader = native_loader(gatherer.host());
  NcclPlugins plugins;
  for (const auto& name : split(setting.is_defined ? setting.value : "libnccl-net.so", ",")) {
    plugins.all.push_back(read_plugin(gatherer.host(), loader, name));
  }
  return plugins;
}

const NcclPlugin* NcclPlugins::first_that_loads() const {
  const auto found = std::find_if(all.begin(), all.end(), std::mem_fn(&NcclPlugin::loads));
  return found == all.end() ? nullptr : &*found;
}

Checks nccl_plugin_checks() {
  return {make_check(
      "nccl.plugin", "The network plugin that NCCL is to use can be loaded",
      "put the plugin's directory on LD_LIBRARY_PATH, or correct NCCL_NET_PLUGIN and NCCL_NET",
      judge_plugins)};
}

}  // namespace clusterdetect
