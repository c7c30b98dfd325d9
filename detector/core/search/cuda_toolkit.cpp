#include "core/search/cuda_toolkit.h"

#include <algorithm>

#include "core/base/path.h"
#include "core/binary/header_macros.h"

namespace clusterdetect {
namespace {

std::string version_in_text(Host& host, const std::string& file) {
  if (!host.is_file(file)) return {};
  const std::string text = host.read_text(file).value_or("");
  const auto label = lower(text.substr(0, 1024)).find("version");
  const auto digit = text.find_first_of("0123456789", label);
  const Strings parts =
      split(digit == std::string::npos ? "" : leading_version(text.substr(digit)), ".");
  return parts.size() < 2 ? "" : parts[0] + "." + parts[1];
}

}  // namespace

Strings cuda_root_names() {
  return {
      "CMAKE_CUDA_COMPILER", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR", "CUDACXX", "CUDA_HOME",
      "CUDA_PATH",           "CUDA_ROOT"};
}

Strings cuda_target_dirs() {
  return {"targets/{arch}-linux", "targets/sbsa-linux"};
}

CudaToolkit cuda_toolkit_at(Host& host, const Search& search, const std::string& root) {
  CudaToolkit toolkit;
  if (!host.is_directory(root)) return toolkit;
  Strings prefixes = {""};
  append(prefixes, cuda_target_dirs());
  for (const auto& prefix : prefixes) {
    const std::string include = join_path(join_path(root, search.for_target(prefix)), "include");
    for (const auto& [header, macro] : {std::pair{"/cuda.h", "CUDA_VERSION"},
                                        std::pair{"/cuda_runtime_api.h", "CUDART_VERSION"}}) {
      if (!toolkit.version.empty() || !host.is_file(include + header)) continue;
      if (const auto code = leading_number(read_macros(host, include + header, {macro})[macro])) {
        toolkit.version = std::to_string(*code / 1000) + "." + std::to_string(*code % 1000 / 10);
      }
    }
    if (host.is_file(include + "/cuda_runtime.h")) toolkit.include_dir = include;
    if (!toolkit.include_dir.empty()) break;
  }
  for (const char* file : {"version.json", "version.txt"}) {
    if (toolkit.version.empty()) toolkit.version = version_in_text(host, join_path(root, file));
  }
  if (toolkit.version.empty() && contains(lower(root), "/cuda")) {
    // .../cuda-12.4, .../cuda/12.4
    const std::string path = lower(host.real_path(root));
    const Strings parts =
        split(leading_version(path.substr(std::min(path.rfind("/cuda") + 6, path.size()))), ".");
    if (parts.size() > 1 && ends_with(path, join(parts, ".")))
      toolkit.version = parts[0] + "." + parts[1];
  }
  if (!toolkit.version.empty() || !toolkit.include_dir.empty()) toolkit.root = root;
  return toolkit;
}

CudaToolkit find_cuda_toolkit(const Inputs& inputs, const Search& search) {
  Host& host = inputs.host();
  CudaToolkit toolkit;
  const auto found_at = [&](std::string path, const std::string& origin, bool is_chosen) {
    if (host.is_file(path)) path = prefix_of(parent_of(path));
    toolkit = cuda_toolkit_at(host, search, path);
    toolkit.origin = origin;
    toolkit.is_chosen = is_chosen;
    return !toolkit.root.empty();
  };
  const auto find = [&] {
    // A CMake variable is the project's word, and beats any environment variable.
    for (const auto read : {&Inputs::variable, &Inputs::environment}) {
      for (const auto& name : cuda_root_names()) {
        if (found_at(inputs.path((inputs.*read)(name)), name, true)) return;
      }
    }
    const std::string nvcc = inputs.program("nvcc");
    if (!nvcc.empty() && (found_at(nvcc, "nvcc on PATH", true) ||
                          found_at(host.real_path(nvcc), "nvcc on PATH", true))) {
      return;
    }
    for (const auto& environment : search.environments().in_order) {
      if (found_at(environment.prefix, environment.origin, true)) return;
    }
    found_at("/usr/local/cuda", "the default", false);
  };
  find();
  if (const Strings told = split(inputs.variable("CMAKE_CUDA_COMPILER_VERSION"), ".");
      told.size() > 1) {
    toolkit.version = told[0] + "." + told[1];
    toolkit.origin = "CMAKE_CUDA_COMPILER";
    toolkit.is_chosen = true;
  }
  return toolkit;
}

std::string describe_cuda_driver(Host& host) {
  const std::string text = host.read_text("/proc/driver/nvidia/version").value_or("");
  for (const auto& word : split(text.substr(0, text.find('\n')), " ")) {
    if (word != leading_version(word) || !contains(word, ".")) continue;
    for (const auto& [first_driver, cuda] :
         {std::pair{"580", "13"}, {"525", "12"}, {"450", "11"}, {"410", "10"}}) {
      if (compare_versions(word, first_driver) >= 0) return word + " (CUDA " + cuda + ")";
    }
    return word;
  }
  return {};
}

}  // namespace clusterdetect
