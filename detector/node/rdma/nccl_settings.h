#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/framework/gatherer.h"

namespace clusterdetect {

struct NcclSetting {
  std::string value;        // empty if it is not set
  std::string description;  // "NCCL_IB_HCA=mlx5 in /etc/nccl.conf"

  [[nodiscard]] bool is_set() const { return !value.empty(); }
};

// As NCCL takes them: from the environment, else the user's file, else the system's.
struct NcclSettings {
  static constexpr const char* kSubject = "NCCL's settings";
  static NcclSettings gather(Gatherer& gatherer);

  NcclSetting hca;
  NcclSetting gid_index;
  NcclSetting ib_disable;
  NcclSetting socket_interface;
  NcclSetting verbs_library;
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
