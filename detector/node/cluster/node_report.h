#pragma once

#include <string>
#include <vector>

#include "node/framework/verdict.h"

namespace clusterdetect {

constexpr const char* kNodeReportTitle = "ClusterDetect node";

struct FlaggedCheck {
  std::string id;
  Status status = Status::kFail;
  std::string finding;  // the worst
  std::string fix;
};

// What is compared of one saved report.
struct NodeReport {
  std::string name;  // as `cluster` named it; else empty
  std::string host;
  std::string lost;  // why `cluster` has no report from this node
  // Subjects and their values, by the part of the report that tells of them. Nodes are compared
  // only on parts that both have, so a run with --only is no difference.
  std::map<std::string, Variables> traits;
  std::vector<FlaggedCheck> failures;
  std::vector<FlaggedCheck> warnings;
};

// Reads the JSON of `detect`, `doctor`, `verify` or a node of `cluster`. Throws InputError.
NodeReport parse_node_report(std::string_view json);

}  // namespace clusterdetect
