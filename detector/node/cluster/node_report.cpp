#include "node/cluster/node_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/model/catalog.h"
#include "node/framework/wording.h"

namespace clusterdetect {
namespace {

struct CheckEntry {
  Variables fields;
  Variables traits;
};

// Picks the few values that count as they go by. That is much quicker than building the
// whole tree of each of 10,000 reports.
class ReportSaxHandler : public nlohmann::json_sax<nlohmann::json> {
 public:
  Variables top;
  Variables switches;
  std::map<std::string, Variables> packages;
  std::vector<CheckEntry> checks;
  bool is_report = false;

  bool null() override { return true; }
  bool boolean(bool value) override { return pick(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return pick(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return pick(std::to_string(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return pick(text); }
  bool string(string_t& value) override { return pick(value); }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }
  bool key(string_t& name) override {
    path_.back() = name;
    return true;
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& error) override {
    const std::string_view text = error.what();
    throw InputError("it is not valid JSON: " + printable(text.substr(text.find(' ') + 1, 200)));
  }

 private:
  bool enter() {
    constexpr std::size_t kDeepest = 64;
    if (path_.size() == kDeepest) throw InputError("it nests too deeply to be a report");
    if (path_.size() == 1) is_report |= path_[0] == "checks" || path_[0] == "packages";
    if (path_.size() == 2 && path_[0] == "checks") checks.emplace_back();
    path_.emplace_back();
    return true;
  }

  bool leave() {
    path_.pop_back();
    return true;
  }

  bool pick(const std::string& value) {
    const std::size_t depth = path_.size();
    if (depth == 0 || depth > 4) return true;
    const std::string_view section = path_[0];
    if (depth == 1) {
      top[path_[0]] = value;
    } else if (depth == 2) {
      if (section == "variables" && starts_with(path_[1], "USE_")) switches[path_[1]] = value;
    } else if (section == "packages") {
      pick_of_package(path_[2], value);
    } else if (section == "checks") {
      pick_of_check(path_[2], value);
    }
    return true;
  }

  void pick_of_package(std::string_view field, const std::string& value) {
    if (path_.size() > 3 && field != "features") return;
    std::string& text = packages[path_[1]][path_[2]];
    text += text.empty() ? value : ", " + value;
  }

  void pick_of_check(std::string_view field, const std::string& value) {
    if (field == "traits" && path_.size() == 4) {
      checks.back().traits[path_[3]] = value;
    } else if (field == "id" || field == "status" || field == "fix" || field == "findings") {
      checks.back().fields.try_emplace(path_[2], value);
    }
  }

  Strings path_;  // a key for each open object, a blank for each open array
};

std::string package_name(const std::string& key) {
  for (const auto& package : all_packages()) {
    if (package.key() == key) return package.name;
  }
  return key;
}

void add_package(NodeReport& report, const std::string& key, Variables& fields) {
  const std::string name = package_name(key);
  if (fields["found"] != "true") {
    const std::string& reason = fields["reason"];
    report.traits[key][name] = reason.empty() || reason == "not-found" ? "not found" : reason;
    return;
  }
  const std::string version(trim(fields["vendor"] + " " + fields["version"]));
  report.traits[key][name] = version.empty() ? "found" : version;
  report.traits[key + " install"] = {{name + " library", fields["library"]},
                                     {name + " headers", fields["include_dir"]},
                                     {name + " features", fields["features"]},
                                     {name + " built for CUDA", fields["cuda"]}};
}

void add_check(NodeReport& report, CheckEntry& check) {
  const std::string& id = check.fields["id"];
  const std::string& word = check.fields["status"];
  if (id.empty() || word.empty()) throw InputError("a check in it has no id or no status");
  report.traits[id][id] = word;
  // A word that this release does not know is still compared, but flags nothing.
  const Status status = parse_status(word).value_or(Status::kSkip);
  // A check that was skipped or could not finish has no traits to compare.
  if (status != Status::kError) report.traits[id + " traits"] = std::move(check.traits);
  if (status < Status::kWarn) return;
  (is_failure(status) ? report.failures : report.warnings)
      .push_back({id, status, check.fields["findings"], check.fields["fix"]});
}

}  // namespace

NodeReport parse_node_report(std::string_view json) {
  ReportSaxHandler handler;
  nlohmann::json::sax_parse(json, &handler);
  NodeReport report{printable(handler.top["name"]),
                    printable(handler.top["host"]),
                    printable(handler.top["lost"]),
                    {},
                    {},
                    {}};
  const std::string& schema = handler.top["schema"];
  if (schema.empty() || (!handler.is_report && report.lost.empty())) {
    throw InputError("it is not a report of `detect --json`, doctor, verify or cluster --output");
  }
  if (schema != "1")
    throw InputError(fmt::format("it has schema {}, and this release reads 1", printable(schema)));
  for (auto& [key, fields] : handler.packages) add_package(report, key, fields);
  if (!handler.switches.empty()) report.traits["switches"] = std::move(handler.switches);
  for (auto& check : handler.checks) add_check(report, check);
  return report;
}

}  // namespace clusterdetect
