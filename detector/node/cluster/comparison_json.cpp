#include <nlohmann/json.hpp>

#include "node/cluster/comparison_report.h"
#include "node/cluster/host_ranges.h"

namespace clusterdetect {

using Json = nlohmann::ordered_json;

Json comparison_json(const Comparison& comparison) {
  const auto with_nodes = [&](Json json, const NodeSet& nodes) {
    const Strings names = comparison.names(nodes);
    json["hosts"] = fold_hosts(names);
    json["nodes"] = names;
    return json;
  };
  Json json = {{"schema", 1}};
  for (const char* list : {"nodes", "groups", "differences", "failures", "warnings", "lost"})
    json[list] = Json::array();
  for (const auto& node : comparison.nodes) {
    json["nodes"].push_back(
        {{"name", node.name}, {"host", node.host}, {"failed_checks", node.failed_checks}});
  }
  for (const auto& group : comparison.groups) json["groups"].push_back(with_nodes({}, group));
  for (const auto& difference : comparison.differences) {
    Json values = Json::array();
    for (const auto& variant : difference.variants) {
      values.push_back(with_nodes({{"value", variant.value}}, variant.nodes));
    }
    json["differences"].push_back({{"subject", difference.subject}, {"values", std::move(values)}});
  }
  const auto add_flagged = [&](const char* list, const std::vector<FlaggedNodes>& all) {
    for (const auto& [check, nodes] : all) {
      json[list].push_back(with_nodes({{"id", check.id},
                                       {"status", status_word(check.status)},
                                       {"finding", check.finding},
                                       {"fix", check.fix}},
                                      nodes));
    }
  };
  add_flagged("failures", comparison.failures);
  add_flagged("warnings", comparison.warnings);
  for (const auto& node : comparison.lost)
    json["lost"].push_back({{"name", node.name}, {"why", node.why}});
  json["launcher_output"] = comparison.launcher_output;
  return json;
}

}  // namespace clusterdetect
