#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/framework/gatherer.h"

namespace clusterdetect {

struct NcclSetting {
  std::string value;        // blanks and quotes included; empty if it is not set
  std::string description;  // "NCCL_IB_HCA=mlx5 in /etc/nccl.conf"
  bool is_defined = false;  // if only as empty text

  [[nodiscard]] bool is_set() const { return !value.empty(); }
  // As NCCL reads a number: any other text is 0. Nothing if it is not set.
  [[nodiscard]] std::optional<std::int64_t> number() const;
};

// A line with a = in it. NCCL takes both sides as they stand.
struct NcclConfLine {
  std::size_t number = 0;
  std::string name;
  std::string value;
  bool ends_in_return = false;
};
std::vector<NcclConfLine> parse_nccl_conf(std::string_view text);

struct NcclConfFile {
  std::string path;
  std::vector<NcclConfLine> lines;
};

// As NCCL takes them: from the environment, else from the first line that sets them in the user's
// file, else in the system's.
struct NcclSettings {
  static constexpr const char* kSubject = "NCCL's settings";
  static NcclSettings gather(Gatherer& gatherer);

  std::vector<NcclConfFile> files;  // those that can be read
  std::string unreadable_file;      // if NCCL_CONF_FILE names one
  std::string disputed_file;        // the user's, if only some releases of NCCL read it
  NcclSetting hca;
  NcclSetting gid_index;
  NcclSetting address_family;
  NcclSetting address_range;
  NcclSetting roce_version;
  NcclSetting ib_disable;
  NcclSetting socket_interface;
  NcclSetting socket_family;
  NcclSetting root_address;
  NcclSetting verbs_library;
  NcclSetting net;
  NcclSetting net_plugin;
};

// NCCL's lists of adapters and interfaces: [^][=]NAME[:PORT],... The two markers count only once,
// at the very start; anywhere else they are part of a name, as blanks are.
struct NcclFilter {
  struct Item {
    std::string name;
    std::optional<std::uint64_t> port;
  };

  explicit NcclFilter(std::string_view text);
  [[nodiscard]] bool matches(const Item& item, std::string_view name, std::uint64_t port) const;
  [[nodiscard]] bool selects(std::string_view name, std::uint64_t port = 0) const;

  bool excludes = false;
  bool is_exact = false;
  std::vector<Item> items;
};

}  // namespace clusterdetect
