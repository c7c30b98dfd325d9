#include "node/rdma/nccl_settings.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cstdlib>

#include "core/base/path.h"
#include "node/framework/reading.h"

namespace clusterdetect {
namespace {

NcclSetting read_setting(Host& host, const std::vector<NcclConfFile>& files,
                         const std::string& name) {
  const auto setting = [&](const std::string& value, const std::string& place) {
    const char* quote = trim(value) == value ? "" : "'";
    return NcclSetting{value, fmt::format("{0}={1}{2}{1}{3}", name, quote, value, place), true};
  };
  if (const auto value = host.env(name)) return setting(*value, "");
  for (const auto& file : files) {
    for (const auto& line : file.lines) {
      if (line.name == name) return setting(line.value, " in " + file.path);
    }
  }
  return {};
}

// By /etc/passwd alone. Empty for a tree, and for a user whom only a directory service knows.
std::string account_home(Host& host) {
  const auto find_out = [](const Machine& machine) {
    if (machine.is_rooted()) return Fact{};
    for (const auto& line :
         split(machine.open("/etc/passwd").read_to_end(Host::kTextLimit), "\n")) {
      Strings fields;
      boost::split(fields, line, [](char c) { return c == ':'; });
      if (fields.size() > 5 && fields[2] == std::to_string(::getuid())) return Fact{fields[5]};
    }
    return Fact{};
  };
  return join(host.ask("account-home", find_out), "");
}

// NCCL looks in the account's home directory up to 2.29, and in $HOME after that.
std::string find_user_file(Host& host, NcclSettings& settings) {
  Strings homes;
  add_once(homes, tidy_path(env_value(host, "HOME")));
  add_once(homes, tidy_path(account_home(host)));
  for (const auto& home : homes) {
    std::string path = join_path(home, ".nccl.conf");
    if (!host.read_text(path)) continue;
    if (homes.size() > 1 && !host.same_file(homes[0], homes[1])) settings.disputed_file = path;
    return path;
  }
  return {};
}

bool take_marker(std::string_view& text, std::string_view marker) {
  if (!starts_with(text, marker)) return false;
  text.remove_prefix(marker.size());
  return true;
}

}  // namespace

std::optional<std::int64_t> NcclSetting::number() const {
  if (value.empty()) return {};
  return std::strtoll(value.c_str(), nullptr, 0);
}

std::vector<NcclConfLine> parse_nccl_conf(std::string_view text) {
  std::vector<NcclConfLine> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    auto line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const bool ends_in_return = ends_with(line, "\r");
    if (ends_in_return) line.remove_suffix(1);
    const auto equals = line.find('=');
    if (starts_with(line, "#") || equals == std::string_view::npos) continue;
    lines.push_back({number, std::string(line.substr(0, equals)),
                     std::string(line.substr(equals + 1)), ends_in_return});
  }
  return lines;
}

NcclSettings NcclSettings::gather(Gatherer& gatherer) {
  Host& host = gatherer.host();
  const std::string named = env_value(host, "NCCL_CONF_FILE");
  NcclSettings settings;
  Strings paths;
  add_once(paths, named.empty() ? find_user_file(host, settings) : named);
  add_once(paths, "/etc/nccl.conf");
  for (const auto& path : paths) {
    if (const auto text = host.read_text(path)) {
      settings.files.push_back({path, parse_nccl_conf(*text)});
    } else if (path == named) {
      settings.unreadable_file = path;
    }
  }
  const auto read = [&](const char* name) { return read_setting(host, settings.files, name); };
  settings.hca = read("NCCL_IB_HCA");
  settings.gid_index = read("NCCL_IB_GID_INDEX");
  settings.address_family = read("NCCL_IB_ADDR_FAMILY");
  settings.address_range = read("NCCL_IB_ADDR_RANGE");
  settings.roce_version = read("NCCL_IB_ROCE_VERSION_NUM");
  settings.ib_disable = read("NCCL_IB_DISABLE");
  settings.socket_interface = read("NCCL_SOCKET_IFNAME");
  settings.socket_family = read("NCCL_SOCKET_FAMILY");
  settings.root_address = read("NCCL_COMM_ID");
  settings.verbs_library = read("NCCL_IBVERBS_LIB");
  settings.net = read("NCCL_NET");
  settings.net_plugin = read("NCCL_NET_PLUGIN");
  return settings;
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
