#include "report/installation.h"

#include <filesystem>

#include "core/base/error.h"
#include "core/host/host.h"

namespace clusterdetect {

namespace fs = std::filesystem;

std::string own_program() {
  return fs::read_symlink("/proc/self/exe");
}

std::string module_directory() {
  const fs::path directory =
      fs::path(own_program()).parent_path().parent_path() / "share/cmake/ClusterDetect";
  if (!fs::is_directory(directory)) {
    throw InputError(directory.string() +
                     " is missing; this command needs a complete install of ClusterDetect");
  }
  return directory;
}

std::string read_template(const std::string& name) {
  const std::string path = module_directory() + "/templates/" + name;
  File file(path);
  std::string text = file.read_to_end(Host::kTextLimit);
  if (file.error() != 0) throw InputError("cannot read " + path + "; reinstall ClusterDetect");
  return text;
}

}  // namespace clusterdetect
