#include "core/search/installed_torch.h"

#include "core/base/path.h"
#include "core/binary/binary.h"
#include "core/search/place.h"

namespace clusterdetect {
namespace {

// Of a line such as: cuda: Optional[str] = '12.8'
std::string python_constant(const std::string& text, const std::string& name) {
  for (const auto& line : split(text, "\n")) {
    const auto equals = line.find('=');
    if (equals == std::string::npos || line.substr(0, line.find_first_of(": =")) != name) continue;
    const Strings quoted = split(line.substr(equals + 1), "'\" ");
    return quoted.empty() || quoted[0] == "None" ? "" : quoted[0];
  }
  return {};
}

// libtorch has no version.py.
void read_libtorch(Host& host, InstalledTorch& torch) {
  const std::string file = torch.root + "/share/cmake/Torch/TorchConfigVersion.cmake";
  const Strings quoted = split(host.read_text(file).value_or("").substr(0, 256), "\"");
  if (quoted.size() > 1) torch.version = leading_version(quoted[1]);
  const std::string cuda = torch.root + "/lib/libc10_cuda.so";
  for (const auto& need : host.is_file(cuda) ? read_binary(host, cuda).needed : Strings{}) {
    if (starts_with(need, "libcudart") && contains(need, ".so."))
      torch.cuda = major_of(so_suffix_of(need));
  }
}

}  // namespace

std::optional<InstalledTorch> torch_at(Host& host, const std::string& root) {
  if (root.empty() || !host.is_file(root + "/lib/libc10.so")) return {};
  InstalledTorch torch = {root, "", "", ""};
  Strings packages = {root};
  if (!host.is_file(root + "/version.py")) {
    for (const auto& site : site_packages_of(host, root)) {
      if (host.same_file(site + "/torch/lib/libc10.so", root + "/lib/libc10.so"))
        packages = {site + "/torch"};
    }
  }
  if (!host.is_file(packages[0] + "/version.py")) {
    read_libtorch(host, torch);
    return torch;
  }
  const std::string text = host.read_text(packages[0] + "/version.py").value_or("");
  torch.version = leading_version(python_constant(text, "__version__"));
  torch.cuda = leading_version(python_constant(text, "cuda"));
  torch.rocm = leading_version(python_constant(text, "hip"));
  return torch;
}

Strings python_import_dirs(const Inputs& inputs, const Environments& environments) {
  Strings directories = inputs.paths(inputs.environment("PYTHONPATH"));
  for (const auto& environment : environments.in_order)
    append(directories, site_packages_of(inputs.host(), environment.prefix));
  return directories;
}

bool builds_torch(const Inputs& inputs) {
  const std::string named = inputs.variable("CMAKE_SOURCE_DIR");
  const std::string sources = named.empty() ? inputs.host().working_directory() : named;
  return inputs.variable("CMAKE_PROJECT_NAME") == "Torch" ||
         lower(inputs.value("ClusterDetect_PROFILE")) == "pytorch" ||
         (inputs.host().is_directory(sources + "/aten/src/ATen") &&
          inputs.host().is_directory(sources + "/torch/csrc"));
}

std::optional<InstalledTorch> torch_in_use(const Inputs& inputs, const Environments& environments) {
  Strings roots;
  for (const char* name : {"Torch_DIR", "Torch_ROOT", "TORCH_INSTALL_PREFIX", "LIBTORCH"}) {
    const std::string path = inputs.path(inputs.value(name));
    add_once(roots, path.substr(0, path.rfind("/share/cmake")));
  }
  for (const auto& path : inputs.paths(inputs.value("CMAKE_PREFIX_PATH"))) {
    if (contains(path, "torch")) add_once(roots, path.substr(0, path.rfind("/share/cmake")));
  }
  for (const auto& directory : python_import_dirs(inputs, environments))
    add_once(roots, directory + "/torch");
  add_once(roots, environments.conda);
  for (const auto& root : roots) {
    if (auto torch = torch_at(inputs.host(), root))
      return builds_torch(inputs) ? std::nullopt : torch;
  }
  return {};
}

}  // namespace clusterdetect
