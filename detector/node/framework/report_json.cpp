#include <nlohmann/json.hpp>

#include "node/framework/report.h"

namespace clusterdetect {
namespace {

using Json = nlohmann::ordered_json;

Json table_json(const Table& table) {
  Json rows = Json::array();
  for (const auto& cells : table.rows) {
    Json row;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      row[table.columns.at(i)] =
          std::visit([](const auto& value) { return Json(value); }, cells[i]);
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

Json result_json(const CheckResult& result) {
  const Verdict& verdict = result.verdict;
  Strings findings;
  for (const auto& finding : verdict.findings) findings.push_back(finding.text);
  Json json = {{"id", result.id},
               {"status", status_word(result.status)},
               {"description", result.description},
               {"findings", findings},
               {"fix", join(result.fixes, "\n")},
               {"docs", result.docs}};
  for (const auto& [name, value] : verdict.traits) {
    if (!value.empty()) json["traits"][name] = value;
  }
  if (!verdict.table.rows.empty()) json["table"] = table_json(verdict.table);
  for (const auto& [key, table] : verdict.json_tables) json[key] = table_json(table);
  if (!verdict.raw_output.empty()) json["raw_output"] = verdict.raw_output;
  return json;
}

}  // namespace

Json checks_json(const CheckReport& report) {
  Json checks = Json::array();
  for (const auto& result : report.results) checks.push_back(result_json(result));
  Json json = {{"schema", 1}, {"report", report.title}, {"host", report.host}};
  if (!report.time.empty()) json["time"] = report.time;
  json["checks"] = std::move(checks);
  return json;
}

Json check_list_json(const Checks& checks) {
  Json list = Json::array();
  for (const auto& check : checks) {
    list.push_back({{"id", check.id},
                    {"description", check.description},
                    {"fix", check.fix},
                    {"docs", check.docs}});
  }
  return {{"schema", 1}, {"checks", list}};
}

}  // namespace clusterdetect
