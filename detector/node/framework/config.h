#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/text.h"

namespace clusterdetect {

// One of the site's own checks. It has either a command or a path.
struct SiteCheck {
  std::string id;
  std::string description;
  std::string fix;
  Strings command;
  std::string path;
  std::uint64_t expect_status = 0;
  std::string expect_text;
  bool expect_exists = true;
  bool only_warns = false;
};

// A site's expectations. What is not set is not expected.
struct Config {
  std::optional<double> timeout;  // seconds
  std::optional<std::uint64_t> gpu_count;
  bool expects_idle_gpus = false;
  std::optional<std::uint64_t> links_per_gpu;
  std::optional<double> link_speed;  // GB/s
  std::optional<std::uint64_t> tolerated_errors;
  std::optional<std::uint64_t> active_ports;
  std::optional<double> port_rate;  // Gb/s
  std::optional<std::uint64_t> tolerated_port_errors;
  std::optional<std::uint64_t> npu_count;
  std::optional<std::uint64_t> npu_cards;
  std::optional<double> min_free_gib;
  Strings disk_paths;
  std::string min_kubernetes;
  std::string max_kubernetes;
  std::vector<SiteCheck> checks;
};

constexpr double kDefaultTimeout = 30;
constexpr double kLongestTimeout = 86'400;

// Reads TOML. Throws InputError, which names `file_name` and the line.
Config parse_config(std::string_view text, const std::string& file_name);

}  // namespace clusterdetect
