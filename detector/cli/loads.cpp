#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "build/loading.h"
#include "cli/command.h"
#include "core/render/summary.h"
#include "report/json.h"
#include "report/output.h"

namespace clusterdetect {
namespace {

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

}  // namespace

Action setup_loads(CLI::App& app) {
  CLI::Option* file =
      app.add_option("FILE", "A program or shared library; it is not run")->required();
  CLI::Option* json = app.add_flag("--json", "Print JSON");
  app.footer("Example:\n  detect loads build/train");
  return [=](const Session& session) {
    const Loading loading = predict_loading(*session.host(), session.detect(Depth::kFirstUsable),
                                            file->as<std::string>());
    print_result(*json ? loading_json(loading) : loading_text(loading));
    for (const auto& error : loading.errors) print_remark("error: " + error);
    return loading.errors.empty() ? kExitDone : kExitFailed;
  };
}

}  // namespace clusterdetect
