#include "report/capture_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "report/input.h"

namespace clusterdetect {
namespace {

using Document = nlohmann::json;

constexpr int kSchema = 1;
constexpr std::size_t kMostCaptureMegabytes = 64;
constexpr std::string_view kEnvironment = "env ";

std::string json_text(std::string_view text) {
  return Document(percent_encode(text)).dump();
}

std::string section(const char* name, const Variables& members) {
  Strings lines;
  for (const auto& [key, value] : members)
    lines.push_back(fmt::format("\n    {}: {}", json_text(key), value));
  return fmt::format("  \"{}\": {{{}\n  }}", name, join(lines, ","));
}

Variables environment_of(const Capture& capture) {
  Variables environment;
  for (const auto& [question, fact] : capture.facts) {
    if (starts_with(question, kEnvironment) && !fact.empty())
      environment[question.substr(kEnvironment.size())] = fact[0];
  }
  return environment;
}

}  // namespace

Variables answer_of(const Report& report) {
  Variables answer;
  for (const auto& entry : report.entries) answer[entry.name] = entry.value;
  for (const auto& outcome : report.outcomes) {
    if (!outcome.chosen)
      answer["ClusterDetect_" + outcome.package->name + "_REASON"] =
          word_for(outcome.refusal.reason);
  }
  return answer;
}

std::string describe_capture(const Capture& capture) {
  Strings names;
  for (const auto& variable : environment_of(capture)) names.push_back(variable.first);
  return fmt::format(
      "It holds what ClusterDetect read: paths, facts about libraries and headers, a few small "
      "system files, the host's name and addresses, the output of hardware tools, the kernel log's "
      "Xid lines (which name the programs that met a GPU error), and {}.",
      names.empty() ? "no environment variable" : "of the environment only " + join(names, ", "));
}

std::string format_capture(const Capture& capture) {
  const auto as_json = [](Variables values) {
    for (auto& member : values) member.second = json_text(member.second);
    return values;
  };
  Variables facts;
  for (const auto& [question, fact] : capture.facts) {
    Strings items;
    for (const auto& item : fact) items.push_back(json_text(item));
    if (!starts_with(question, kEnvironment)) facts[question] = "[" + join(items, ", ") + "]";
  }
  return fmt::format(
      "{{\n  \"format\": \"{}\",\n  \"schema\": {},\n  \"written_by\": \"{}\",\n"
      "  \"about\": {},\n{},\n{},\n{},\n{}\n}}\n",
      kCaptureFormat, kSchema, CLUSTERDETECT_VERSION, json_text(describe_capture(capture)),
      section("settings", as_json(capture.settings)),
      section("environment", as_json(environment_of(capture))),
      section("answer", as_json(capture.answer)), section("facts", facts));
}

Capture parse_capture(std::string_view text, const std::string& file) {
  const auto refuse_nesting = [&file](int depth, Document::parse_event_t, const Document&) {
    if (depth > 8) throw InputError(file + " is not a capture: it is nested too deeply");
    return true;
  };
  try {
    const Document document = Document::parse(text, refuse_nesting);
    if (!document.is_object() || document.value("format", "") != kCaptureFormat) {
      throw InputError(file + " is not a capture; `detect capture FILE` writes one");
    }
    if (const Document& schema = document.at("schema"); schema != kSchema) {
      throw InputError(fmt::format(
          "{} has schema {}, and this ClusterDetect reads {}; replay it with a newer release", file,
          schema.dump(), kSchema));
    }
    Capture capture;
    for (const auto& [key, values] :
         {std::pair{"settings", &capture.settings}, {"answer", &capture.answer}}) {
      for (const auto& [name, value] : document.at(key).get<Variables>())
        (*values)[percent_decode(name)] = percent_decode(value);
    }
    for (const auto& [name, value] : document.at("environment").get<Variables>()) {
      capture.facts[std::string(kEnvironment) + percent_decode(name)] = {percent_decode(value)};
    }
    for (auto& [question, fact] : document.at("facts").get<Facts>()) {
      for (auto& item : fact) item = percent_decode(item);
      capture.facts[percent_decode(question)] = std::move(fact);
    }
    return capture;
  } catch (const Document::exception& error) {
    throw InputError(fmt::format("{} is damaged, or is not a capture: {:.300}", file,
                                 percent_encode(error.what())));
  }
}

Capture read_capture(const std::string& file) {
  return parse_capture(read_user_file(file, kMostCaptureMegabytes, Pipes::kRefused), file);
}

}  // namespace clusterdetect
