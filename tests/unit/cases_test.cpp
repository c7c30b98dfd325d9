// Runs every case of tests/cases: see the README there.
#include <gtest/gtest.h>

#include "build/loads/loading_output.h"
#include "build/loads/loads.h"
#include "core/base/error.h"
#include "core/policy/detect.h"
#include "core/render/cmake.h"
#include "core/render/summary.h"
#include "report/capture_file.h"
#include "report/json.h"
#include "support/layout.h"

namespace clusterdetect::testing {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

struct Case {
  std::string name;
  toml::table data;
};

void PrintTo(const Case& test, std::ostream* out) {
  *out << test.name;
}

std::string identifier(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return text;
}

Strings files_in(const std::string& directory, const std::string& extension) {
  Strings files;
  for (const auto& entry : fs::directory_iterator(directory)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const auto& file : files_in(CASES_DIRECTORY, ".toml")) {
    const toml::table document = toml::parse_file(file);
    if (!document.contains("case")) continue;
    for (const auto& node : *document["case"].as_array()) {
      cases.push_back({(*node.as_table())["name"].value_or(""), *node.as_table()});
    }
  }
  return cases;
}

Variables variables_of(const toml::node_view<const toml::node>& node) {
  Variables variables;
  if (!node) return variables;
  for (const auto& [name, value] : *node.as_table())
    variables[std::string(name.str())] = value.value_or("");
  return variables;
}

// The report's JSON, with short names for the packages, and the other outputs as text.
Json everything(Host& host, const toml::table& data, Depth depth) {
  try {
    const Report report = detect(Inputs(host, variables_of(data["define"])), depth);
    Json json = report_json(report);
    json.update(Json(json["packages"]));
    json["table"] = join(summary_lines(report, false), "\n");
    json["status"] = !report.bad_inputs.empty() ? 2 : report.failed() ? 1 : 0;
    for (const auto& outcome : report.outcomes)
      json[outcome.package->key()]["targets"] = cmake_targets(outcome);
    if (!data.contains("loads")) return json;
    const Loading loading = examine_loading(Inputs(host, {}), data["loads"].value_or(""));
    json["loads"]["errors"] = loading_errors(loading);
    json["loads"]["notes"] = loading.notes;
    json["loads"]["fixes"] = loading.fixes;
    for (const auto& [loaded, package, version] : loading.libraries) {
      json["loads"][loaded.name] = trim(loaded.path + " " + word_for(loaded.route) + " " + version);
    }
    return json;
  } catch (const InputError& error) {
    return {{"status", 2}, {"errors", {error.what()}}};
  }
}

void expect_value(const Json& json, const std::string& path, const std::string& expected) {
  const Json::json_pointer pointer("/" + path);
  const Json value = json.contains(pointer) ? json[pointer] : Json();
  const std::string actual = value.is_string() ? value.get<std::string>()
                             : value.empty()   ? ""
                                               : value.dump();
  if (starts_with(expected, "~") || starts_with(expected, "!")) {
    EXPECT_EQ(contains(actual, expected.substr(1)), expected[0] == '~')
        << path << ": " << expected << "\n"
        << actual;
  } else {
    EXPECT_EQ(actual, expected) << path;
  }
}

class Layout : public ::testing::TestWithParam<Case> {};

TEST_P(Layout, GivesItsAnswer) {
  const toml::table& data = GetParam().data;
  const Scratch root;
  if (data.contains("files")) build_layout(root.path(), *data["files"].as_table());
  Host host(Machine(root.path(), variables_of(data["env"])));
  const Json live = everything(host, data, Depth::kEveryCopy);
  SCOPED_TRACE(live.value("table", "") + "\n" + live.value("warnings", Json()).dump());
  ASSERT_TRUE(data.contains("expect"));
  for (const auto& [path, expected] : *data["expect"].as_table()) {
    for (const auto& one :
         expected.is_array() ? *expected.as_array() : toml::array{expected.value_or("")}) {
      expect_value(live, std::string(path.str()), one.value_or(""));
    }
  }

  Host replay(parse_capture(format_capture({{}, host.facts(), {}}), "capture").facts);
  EXPECT_EQ(everything(replay, data, Depth::kEveryCopy), live) << "a replay differs";
  const Json quick = everything(replay, data, Depth::kFirstUsable);
  EXPECT_EQ(quick.value("variables", Json()), live.value("variables", Json()))
      << "stopping early differs";
  EXPECT_EQ(replay.unanswered(), Strings{});
}

INSTANTIATE_TEST_SUITE_P(Cases, Layout, ::testing::ValuesIn(all_cases()),
                         [](const auto& test) { return identifier(test.param.name); });

class Captured : public ::testing::TestWithParam<std::string> {};

TEST_P(Captured, GivesItsAnswer) {
  const Capture capture = read_capture(GetParam());
  Host host(capture.facts);
  EXPECT_EQ(answer_of(detect(Inputs(host, capture.settings), Depth::kEveryCopy)), capture.answer);
}

INSTANTIATE_TEST_SUITE_P(Cases, Captured,
                         ::testing::ValuesIn(files_in(CASES_DIRECTORY "/captures", ".json")),
                         [](const auto& test) { return identifier(fs::path(test.param).stem()); });

}  // namespace
}  // namespace clusterdetect::testing
