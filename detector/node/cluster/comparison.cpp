#include "node/cluster/comparison.h"

#include <algorithm>

namespace clusterdetect {
namespace {

bool is_larger(const NodeSet& a, const NodeSet& b) {
  return a.size() != b.size() ? a.size() > b.size() : a < b;
}

// The values of one subject, the most common first. Nodes that give none form a variant too.
std::vector<Variant> variants_of(const std::unordered_map<std::string, NodeSet>& values,
                                 const NodeSet& everybody) {
  std::vector<Variant> variants;
  NodeSet telling;
  for (const auto& [value, nodes] : values) {
    variants.push_back({value, nodes});
    telling.insert(telling.end(), nodes.begin(), nodes.end());
  }
  if (telling.size() < everybody.size()) {
    std::sort(telling.begin(), telling.end());
    variants.push_back({"none", {}});
    std::set_difference(everybody.begin(), everybody.end(), telling.begin(), telling.end(),
                        std::back_inserter(variants.back().nodes));
  }
  std::sort(variants.begin(), variants.end(),
            [](const Variant& a, const Variant& b) { return is_larger(a.nodes, b.nodes); });
  return variants;
}

// Nodes are alike if they depart from the most common values in the same ways.
std::vector<NodeSet> groups_of(const Comparison& comparison) {
  using Departures = std::vector<std::pair<std::size_t, std::size_t>>;
  std::vector<Departures> departures(comparison.nodes.size());
  for (std::size_t d = 0; d < comparison.differences.size(); ++d) {
    const auto& variants = comparison.differences[d].variants;
    for (std::size_t v = 1; v < variants.size(); ++v) {
      for (const auto node : variants[v].nodes) departures[node].emplace_back(d, v);
    }
  }
  std::map<Departures, NodeSet> alike;
  for (std::size_t node = 0; node < departures.size(); ++node)
    alike[departures[node]].push_back(node);
  std::vector<NodeSet> groups;
  groups.reserve(alike.size());
  for (auto& [departure, nodes] : alike) groups.push_back(std::move(nodes));
  std::sort(groups.begin(), groups.end(), is_larger);
  return groups;
}

}  // namespace

Strings Comparison::names(const NodeSet& set) const {
  Strings all;
  all.reserve(set.size());
  for (const auto node : set) all.push_back(nodes[node].name);
  return all;
}

void Comparer::add(const NodeReport& report) {
  if (!report.lost.empty()) {
    comparison_.lost.push_back({report.name, report.lost});
    return;
  }
  const std::size_t node = comparison_.nodes.size();
  comparison_.nodes.push_back({report.name, report.host, {}});
  for (const auto& [name, traits] : report.traits) {
    Part& part = parts_[name];
    part.nodes.push_back(node);
    for (const auto& [subject, value] : traits) {
      if (!value.empty()) part.values_by_subject[subject][value].push_back(node);
    }
  }
  for (const auto& check : report.failures) {
    comparison_.nodes.back().failed_checks.push_back(check.id);
    failures_.try_emplace({check.id, check.status}, FlaggedNodes{check, {}})
        .first->second.nodes.push_back(node);
  }
  for (const auto& check : report.warnings) {
    warnings_.try_emplace(check.id, FlaggedNodes{check, {}}).first->second.nodes.push_back(node);
  }
}

Comparison Comparer::finish() const {
  Comparison comparison = comparison_;
  for (const auto& [name, part] : parts_) {
    for (const auto& [subject, values] : part.values_by_subject) {
      auto variants = variants_of(values, part.nodes);
      if (variants.size() > 1) comparison.differences.push_back({subject, std::move(variants)});
    }
  }
  for (const auto& [key, failure] : failures_) comparison.failures.push_back(failure);
  for (const auto& [id, warning] : warnings_) comparison.warnings.push_back(warning);
  comparison.groups = groups_of(comparison);
  return comparison;
}

}  // namespace clusterdetect
