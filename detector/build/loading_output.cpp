#include "build/loading_output.h"

#include <fmt/format.h>

#include "report/json.h"

namespace clusterdetect {

std::string loading_text(const Loading& loading) {
  if (loading.libraries.empty()) return loading.file + " loads no libraries\n";
  std::string text;
  for (const auto& [loaded, package, version] : loading.libraries) {
    const std::string where =
        loaded.path.empty() ? "not found" : fmt::format("{} ({})", loaded.path, loaded.chosen_by);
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
                         {"chosen_by", text_or_null(loaded.chosen_by)},
                         {"needed_by", loaded.needed_by},
                         {"package", text_or_null(package)},
                         {"version", text_or_null(version)}});
  }
  return dump_json({{"schema", 1},
                    {"file", loading.file},
                    {"libraries", libraries},
                    {"errors", loading.errors}});
}

}  // namespace clusterdetect
