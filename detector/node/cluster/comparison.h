#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "node/cluster/node_report.h"

namespace clusterdetect {

// Positions in Comparison::nodes, in rising order.
using NodeSet = std::vector<std::size_t>;

struct Variant {
  std::string value;
  NodeSet nodes;
};

struct Difference {
  std::string subject;
  std::vector<Variant> variants;  // the most common first
};

struct FlaggedNodes {
  FlaggedCheck check;  // as the first such node put it
  NodeSet nodes;
};

struct ComparedNode {
  std::string name;
  std::string host;
  Strings failed_checks;
};

struct LostNode {
  std::string name;
  std::string why;
};

struct Comparison {
  std::vector<ComparedNode> nodes;
  std::vector<NodeSet> groups;  // of alike nodes, the largest first
  std::vector<Difference> differences;
  std::vector<FlaggedNodes> failures;
  std::vector<FlaggedNodes> warnings;  // they alone leave a comparison clean
  std::vector<LostNode> lost;
  Strings launcher_output;  // its last words, if a node was lost

  [[nodiscard]] bool is_clean() const {
    return differences.empty() && failures.empty() && lost.empty();
  }
  [[nodiscard]] Strings names(const NodeSet& set) const;
};

// Takes reports one at a time and keeps each distinct value once, so memory grows slowly.
class Comparer {
 public:
  // `report.name` must be set.
  void add(const NodeReport& report);
  [[nodiscard]] Comparison finish() const;

 private:
  struct Part {
    NodeSet nodes;
    std::map<std::string, std::unordered_map<std::string, NodeSet>> values_by_subject;
  };

  Comparison comparison_;
  std::map<std::string, Part> parts_;
  std::map<std::pair<std::string, Status>, FlaggedNodes> failures_;
  std::map<std::string, FlaggedNodes> warnings_;
};

}  // namespace clusterdetect
