#include "report/json.h"

namespace clusterdetect {
namespace {

using Json = nlohmann::ordered_json;

Json install_json(const Install& install, const Refusal& refusal) {
  return {{"version", text_or_null(install.version)},
          {"prefix", text_or_null(install.prefix)},
          {"include_dir", text_or_null(install.include_dir)},
          {"library", text_or_null(install.library)},
          {"origin", text_or_null(install.origin)},
          {"reason", text_or_null(word_for(refusal.reason))},
          {"detail", text_or_null(refusal.detail)},
          {"fix", text_or_null(refusal.fix)}};
}

Json package_json(const Outcome& outcome) {
  const Install install = outcome.chosen.value_or(Install{});
  Json json = {{"found", outcome.chosen.has_value()}};
  json.update(install_json(install, outcome.refusal));
  json["features"] = install.features;
  json["link_libraries"] = install.link_libraries;
  json["link_options"] = install.link_options;
  if (!install.vendor.empty()) json["vendor"] = install.vendor;
  for (const auto& [name, value] : install.details) json[name] = value;
  json["notes"] = install.notes;
  Json& candidates = json["candidates"] = Json::array();
  for (const Install* candidate : outcome.candidates()) {
    candidates.push_back({{"chosen", outcome.is_chosen(*candidate)}});
    candidates.back().update(install_json(*candidate, candidate->refusal));
  }
  return json;
}

}  // namespace

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json report_json(const Report& report) {
  Json variables = Json::object();
  for (const auto& entry : report.entries) variables[entry.name] = entry.value;
  Json packages = Json::object();
  for (const auto& outcome : report.outcomes)
    packages[outcome.package->key()] = package_json(outcome);
  return {{"schema", 1},
          {"variables", variables},
          {"packages", packages},
          {"target",
           {{"architecture", text_or_null(report.toolchain.architecture)},
            {"sysroot", text_or_null(report.toolchain.sysroot)}}},
          {"profile", text_or_null(report.profile)},
          {"verbs_devices", report.verbs_devices},
          {"runtime_dirs", report.runtime_dirs},
          {"notes", report.notes},
          {"warnings", report.warnings},
          {"errors", report.errors()}};
}

std::string dump_json(const Json& value) {
  return value.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace clusterdetect
