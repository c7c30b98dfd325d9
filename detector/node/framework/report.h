// The results of `doctor` and `verify`, in each format.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "node/framework/check.h"

namespace clusterdetect {

struct CheckReport {
  std::string title;  // "ClusterDetect doctor"; every format has it near its start
  std::string host;
  std::string time;
  CheckResults results;
};

struct TextStyle {
  bool uses_colour = false;
  bool shows_all = false;  // nothing is folded
};

// The worst results come first.
std::string checks_text(const CheckReport& report, TextStyle style);
nlohmann::ordered_json checks_json(const CheckReport& report);
std::string checks_junit(const CheckReport& report);

// For --list.
std::string check_list_text(const Checks& checks);
nlohmann::ordered_json check_list_json(const Checks& checks);

}  // namespace clusterdetect
