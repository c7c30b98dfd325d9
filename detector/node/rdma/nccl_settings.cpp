#include "node/rdma/nccl_settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/path.h"
#include "node/framework/reading.h"

namespace clusterdetect {
namespace {

NcclSetting read_setting(Host& host, const Strings& files, const std::string& name) {
  if (host.env(name)) {
    const std::string value = env_value(host, name);
    return {value, fmt::format("{}={}", name, value)};
  }
  for (const auto& file : files) {
    const std::string value = parse_assignments(read_value(host, file))[name];
    if (!value.empty()) return {value, fmt::format("{}={} in {}", name, value, file)};
  }
  return {};
}

bool take_marker(std::string_view& text, std::string_view marker) {
  if (!starts_with(text, marker)) return false;
  text.remove_prefix(marker.size());
  return true;
}

}  // namespace

NcclSettings NcclSettings::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  Strings files;
  add_once(files, env_value(host, "NCCL_CONF_FILE"));
  const std::string home = env_value(host, "HOME");
  if (files.empty() && !home.empty()) files.push_back(join_path(home, ".nccl.conf"));
  files.emplace_back("/etc/nccl.conf");
  const auto read = [&](const char* name) { return read_setting(host, files, name); };
  return {read("NCCL_IB_HCA"),        read("NCCL_IB_GID_INDEX"), read("NCCL_IB_DISABLE"),
          read("NCCL_SOCKET_IFNAME"), read("NCCL_IBVERBS_LIB"),  read("NCCL_NET_PLUGIN")};
}

NcclFilter::NcclFilter(std::string_view text)
    : excludes(take_marker(text, "^")), is_exact(take_marker(text, "=")) {
  while (!text.empty()) {
    const auto item = text.substr(0, text.find(','));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    const auto name = item.substr(0, item.find(':'));
    if (name.empty()) continue;
    items.push_back(
        {std::string(name), leading_number(item.substr(std::min(name.size() + 1, item.size())))});
  }
}

bool NcclFilter::matches(const Item& item, std::string_view name, std::uint64_t port) const {
  return (is_exact ? name == item.name : starts_with(name, item.name)) &&
         (port == 0 || item.port.value_or(port) == port);
}

bool NcclFilter::selects(std::string_view name, std::uint64_t port) const {
  const auto is_match = [&](const Item& item) { return matches(item, name, port); };
  return (items.empty() || std::any_of(items.begin(), items.end(), is_match)) != excludes;
}

}  // namespace clusterdetect
