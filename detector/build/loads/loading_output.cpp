#include "build/loads/loading_output.h"

#include <fmt/format.h>

#include "report/json.h"

namespace clusterdetect {

std::string loading_text(const Loading& loading) {
  if (loading.libraries.empty()) return loading.request.file + " loads no libraries\n";
  std::string text;
  for (const auto& [loaded, package, version] : loading.libraries) {
    const std::string where = loaded.path.empty()
                                  ? "not found"
                                  : fmt::format("{} ({})", loaded.path, word_for(loaded.route));
    text += printable(std::string(
                trim(fmt::format("{} => {}  {} {}", loaded.name, where, package, version)))) +
            "\n";
  }
  return text;
}

std::string loading_json(const Loading& loading) {
  auto libraries = nlohmann::ordered_json::array();
  for (const auto& [loaded, package, version] : loading.libraries) {
    libraries.push_back({{"name", loaded.name},
                         {"path", text_or_null(loaded.path)},
                         {"chosen_by", text_or_null(word_for(loaded.route))},
                         {"needed_by", loaded.needed_by},
                         {"package", text_or_null(package)},
                         {"version", text_or_null(version)}});
  }
  auto undefined = nlohmann::ordered_json::array();
  for (const auto& fault : loading.faults) {
    if (fault.kind != FaultKind::kMissingSymbol) continue;
    undefined.push_back({{"symbol", fault.symbol},
                         {"version", text_or_null(fault.version)},
                         {"needed_by", fault.importer}});
  }
  return dump_json({{"schema", 1},
                    {"file", loading.request.file},
                    {"libraries", libraries},
                    {"undefined", undefined},
                    {"errors", loading_errors(loading)},
                    {"notes", loading.notes},
                    {"fixes", loading.fixes}});
}

Strings loading_errors(const Loading& loading) {
  constexpr std::size_t kShownSymbols = 5;
  Strings errors;
  std::map<std::string, std::size_t> symbols;
  for (const auto& fault : loading.faults) {
    if (fault.kind != FaultKind::kMissingSymbol || ++symbols[fault.importer] <= kShownSymbols)
      errors.push_back(fault.text);
  }
  for (const auto& [importer, count] : symbols) {
    if (count > kShownSymbols) {
      errors.push_back(fmt::format("{} lacks {} more symbol(s), which --json lists", importer,
                                   count - kShownSymbols));
    }
  }
  return errors;
}

}  // namespace clusterdetect
