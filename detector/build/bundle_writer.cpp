#include "build/bundle_writer.h"

#include <filesystem>

#include "build/bundle.h"
#include "core/base/error.h"
#include "core/base/path.h"
#include "report/installation.h"
#include "report/output.h"

namespace clusterdetect {

namespace fs = std::filesystem;

Strings write_bundle(const Report& report, const std::string& directory) {
  if (contains(directory, ":"))
    throw InputError(directory + " has a colon, at which PKG_CONFIG_PATH would split it");
  Variables files = bundle_files(report, read_template);
  files["env.sh"] = bundle_env_script(report, directory, read_template);
  for (const auto& file : files)
    refuse_foreign_file(join_path(directory, file.first), kBundleMarker);
  Strings written;
  for (const auto& name : all_bundle_paths()) {
    const std::string path = join_path(directory, name);
    std::error_code error;
    if (files.count(name) == 0) {
      if (contains(File(path).read(0, 256), kBundleMarker)) fs::remove(path, error);
      continue;
    }
    fs::create_directories(parent_of(path), error);
    if (error) throw_write_error("cannot create " + parent_of(path), error.value());
    write_own_file(path, files.at(name), kBundleMarker);
    written.push_back(path);
  }
  return written;
}

}  // namespace clusterdetect
