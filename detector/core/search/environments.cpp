#include "core/search/environments.h"

#include <algorithm>

#include "core/base/path.h"

namespace clusterdetect {

bool is_conda_environment(Host& host, const std::string& prefix) {
  return host.is_directory(join_path(prefix, "conda-meta"));
}

Environments read_environments(const Inputs& inputs) {
  Host& host = inputs.host();
  Environments found;
  const auto add = [&found](const std::string& prefix, const char* origin) {
    const auto is_same = [&prefix](const Environment& known) { return known.prefix == prefix; };
    if (!prefix.empty() && std::none_of(found.in_order.begin(), found.in_order.end(), is_same)) {
      found.in_order.push_back({prefix, origin});
    }
  };
  const std::string building = inputs.environment("CONDA_BUILD");
  if (!building.empty() && building != "0" && !inputs.environment("PREFIX").empty()) {
    found.in_conda_build = true;
    found.conda = inputs.path(inputs.environment("PREFIX"));
    found.build_prefix = inputs.path(inputs.environment("BUILD_PREFIX"));
    if (found.build_prefix == found.conda) found.build_prefix.clear();
    add(found.conda, "PREFIX");
    return found;
  }

  found.virtualenv = inputs.path(inputs.environment("VIRTUAL_ENV"));
  add(found.virtualenv, "VIRTUAL_ENV");
  // pip in a virtualenv that was never activated names only its interpreter.
  for (const char* name : {"Python_EXECUTABLE", "Python3_EXECUTABLE", "PYTHON_EXECUTABLE"}) {
    const std::string prefix = parent_of(parent_of(inputs.variable(name)));
    if (!prefix.empty() && host.is_file(join_path(prefix, "pyvenv.cfg")))
      add(inputs.path(prefix), name);
  }

  found.conda = inputs.path(inputs.environment("CONDA_PREFIX"));
  add(found.conda, "CONDA_PREFIX");
  if (!found.conda.empty()) {
    for (const auto& directory : inputs.paths(inputs.environment("PATH"), ":")) {
      if (name_of(directory) == "bin" && is_conda_environment(host, parent_of(directory))) {
        add(parent_of(directory), "outer conda environment");
      }
    }
  }
  return found;
}

Strings site_packages_of(Host& host, const std::string& prefix) {
  Strings directories;
  const auto add = [&](const std::string& directory) {
    const auto is_same = [&](const std::string& known) { return host.same_file(known, directory); };
    if (host.is_directory(directory) &&
        std::none_of(directories.begin(), directories.end(), is_same)) {
      directories.push_back(directory);
    }
  };
  // Asking the interpreter's link spares listing a lib directory with thousands of files.
  const auto interpreter = host.read_link(join_path(prefix, "bin/python3"));
  if (interpreter) add(join_path(prefix, "lib/" + name_of(*interpreter) + "/site-packages"));
  if (!directories.empty()) return directories;
  for (const char* pattern : {"lib/python3*/site-packages", "lib64/python3*/site-packages"}) {
    for (const auto& directory : host.glob(join_path(prefix, pattern))) add(directory);
  }
  return directories;
}

}  // namespace clusterdetect
