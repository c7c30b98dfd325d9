#include "node/cluster/saved_reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "core/base/error.h"
#include "node/cluster/host_ranges.h"
#include "node/framework/gatherer.h"
#include "report/input.h"

namespace clusterdetect {
namespace {

namespace fs = std::filesystem;

// A directory stands for the .json files in it.
Strings report_files(const Strings& arguments) {
  Strings files;
  for (const auto& argument : arguments) {
    std::error_code ignored;
    if (!fs::is_directory(argument, ignored)) {
      files.push_back(argument);
      continue;
    }
    Strings inside;
    std::error_code error;
    const fs::directory_iterator entries(argument, error);
    if (error) throw InputError(fmt::format("cannot read {}: {}", argument, error.message()));
    for (const auto& entry : entries) {
      const bool is_hidden = starts_with(entry.path().filename().string(), ".");
      if (lower(entry.path().extension().string()) == ".json" && !is_hidden &&
          !entry.is_other(ignored)) {
        inside.push_back(entry.path().string());
      }
    }
    if (inside.empty()) throw InputError(argument + " holds no .json report");
    std::sort(inside.begin(), inside.end());
    append(files, inside);
  }
  if (files.size() > kMostNodes) throw InputError(fmt::format("more than {} reports", kMostNodes));
  return files;
}

std::vector<NodeReport> read_reports(const Strings& files) {
  constexpr std::size_t kMostMegabytes = 16;
  std::vector<NodeReport> reports;
  for (const auto& file : files) {
    const std::string text = read_user_file(file, kMostMegabytes);
    try {
      reports.push_back(parse_node_report(text));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", file, error.what()));
    }
  }
  return reports;
}

// Gives each node whose name is empty or shared the name that `next_name` has for its position.
template <class NextName>
void rename_ambiguous_nodes(std::vector<ComparedNode>& nodes, NextName next_name) {
  std::unordered_map<std::string, int> uses = {{"", 1}};
  for (const auto& node : nodes) ++uses[node.name];
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (uses[nodes[i].name] > 1) nodes[i].name = printable(next_name(i));
  }
}

// Reports without a host, or with the same one, go by their files' names.
void name_nodes(std::vector<ComparedNode>& nodes, const Strings& files) {
  rename_ambiguous_nodes(nodes, [&](std::size_t i) { return nodes[i].host; });
  rename_ambiguous_nodes(nodes, [&](std::size_t i) { return fs::path(files[i]).stem().string(); });
  rename_ambiguous_nodes(nodes, [&](std::size_t i) { return files[i]; });
}

}  // namespace

Comparison compare_saved_reports(const Strings& paths) {
  const Strings files = report_files(paths);
  // In rounds, so that only a few reports are in memory at a time.
  constexpr std::size_t kBatch = 128;
  const std::size_t workers = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  Comparer comparer;
  Strings node_files;
  for (std::size_t next = 0, added = 0; next < files.size();) {
    std::vector<Strings> batches;
    for (const auto end = std::min(next + workers * kBatch, files.size()); next < end; ++next) {
      if (next % kBatch == 0) batches.emplace_back();
      batches.back().push_back(files[next]);
    }
    for (auto& reports : parallel_map(batches, read_reports)) {
      for (auto& report : reports) {
        if (report.name.empty()) report.name = report.host;
        if (report.lost.empty()) node_files.push_back(files[added]);
        comparer.add(report);
        ++added;
      }
    }
  }
  Comparison comparison = comparer.finish();
  name_nodes(comparison.nodes, node_files);
  return comparison;
}

}  // namespace clusterdetect
