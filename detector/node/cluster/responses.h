// Who reported, who began and did not finish, and who was never heard of.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/cluster/stream.h"

namespace clusterdetect {

struct Greeting {
  std::string host;
  std::optional<std::uint64_t> rank;
  std::optional<std::uint64_t> size;
  std::string job_hosts;  // folded; only srun tells
};

std::string greeting_text(const Greeting& greeting);
Greeting parse_greeting(std::string_view text);

// What is known of the nodes beforehand.
struct ExpectedNodes {
  Strings hosts;
  std::size_t count = 0;
  bool labels_name_nodes = false;  // the launcher puts "HOST:" before each line
};

struct NodeResponse {
  std::string name;  // distinct
  std::string host;
  std::string_view report;  // in the reader; empty if the node is lost
  std::string why_lost;
};

// `trouble` says how the launcher ended, if not well.
std::vector<NodeResponse> collect_responses(const StreamReader& reader,
                                            const ExpectedNodes& expected_nodes,
                                            const std::string& trouble);

}  // namespace clusterdetect
