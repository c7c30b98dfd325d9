#pragma once

#include <string>

#include "core/host/machine.h"

namespace clusterdetect {

// What each node is to do. Nodes may share no file, so it travels on the command line.
struct NodeRequest {
  Variables variables;
  std::string config_text;
  Strings check_ids;
  double timeout = 0;
};

// One word of hex digits, which no shell or launcher on the way rewrites. Both throw InputError.
std::string encode_request(const NodeRequest& request);
NodeRequest decode_request(const std::string& word);

}  // namespace clusterdetect
