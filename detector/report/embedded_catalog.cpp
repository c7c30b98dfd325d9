#include "report/embedded_catalog.h"

#include "core/host/watchdog.h"
#include "core/model/catalog.h"

namespace clusterdetect {
namespace {

// Its value is path=text|path=text, with both percent-encoded. Captures store it.
constexpr const char* kDescriptions = "ClusterDetect__DESCRIPTIONS";

}  // namespace

void embed_catalog(Variables& settings, bool reads_environment) {
  if (settings.count(kDescriptions) > 0) return;
  Host host{Machine()};
  const Inputs inputs(host, settings);
  std::string list = inputs.variable("ClusterDetect__CATALOG");
  if (list.empty()) list = inputs.variable("ClusterDetect_CATALOG");
  if (list.empty() && reads_environment) list = inputs.environment("ClusterDetect_CATALOG");
  if (list.empty()) return;
  Strings directories;
  const auto files = watched(host, [&] {
    directories = inputs.paths(list);
    return read_catalog_files(host, directories);
  });
  Strings pieces;
  for (const auto& file : files)
    pieces.push_back(percent_encode(file.path, "|=\n") + "=" + percent_encode(file.text, "|\n"));
  if (pieces.empty()) return;
  settings[kDescriptions] = join(pieces, "|");
  // `verify` hands this to a CMake that runs in another directory.
  settings["ClusterDetect_CATALOG"] = join(directories, ";");
}

std::string embedded_catalog_of(const Variables& settings) {
  const auto embedded = settings.find(kDescriptions);
  return embedded == settings.end() ? "" : embedded->second;
}

void use_embedded_catalog(const Variables& settings) {
  std::vector<DescriptionFile> files;
  for (const auto& piece : split(embedded_catalog_of(settings), "|")) {
    const auto equals = piece.find('=');
    files.push_back(
        {percent_decode(piece.substr(0, equals)), percent_decode(piece.substr(equals + 1))});
  }
  use_catalog(files);
}

}  // namespace clusterdetect
