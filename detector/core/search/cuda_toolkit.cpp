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
  return {"CMAKE_CUDA_COMPILER",
          "CUDAToolkit_ROOT",
          "CUDAToolkit_BIN_DIR",
          "CUDA_TOOLKIT_ROOT_DIR",
          "CUDACXX",
          "CUDA_HOME",
          "CUDA_PATH",
          "CUDA_ROOT"};
}

CudaToolkit cuda_toolkit_at(Host& host, const Search& search, const std::string& root) {
  CudaToolkit toolkit;
  if (!host.is_directory(root)) return toolkit;
  for (const char* prefix : {"", "targets/{arch}-linux", "targets/sbsa-linux"}) {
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
    if (toolkit.version.empty() && !is_system_prefix(root))
      toolkit.version = version_in_text(host, join_path(root, file));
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

CudaToolkit selected_cuda_toolkit(const Inputs& inputs, const Search& search) {
  Host& host = inputs.host();
  CudaToolkit toolkit;
  const auto found_at = [&](const std::string& path, const std::string& origin) {
    if (path.empty()) return false;
    const bool is_program = host.is_file(path);
    Strings roots = {is_program || name_of(path) == "bin"
                         ? prefix_of(is_program ? parent_of(path) : path)
                         : path};
    if (is_program) roots.push_back(prefix_of(parent_of(host.real_path(path))));
    // The HPC SDK's nvcc stands in front of the toolkit beside its compilers.
    if (name_of(roots[0]) == "compilers")
      append(roots, host.glob(parent_of(roots[0]) + "/cuda/1*"));
    for (const auto& root : roots) {
      if (toolkit.root.empty())
        toolkit = cuda_toolkit_at(host, search, root == "/" ? "/usr" : root);
    }
    toolkit.origin = origin;
    toolkit.tier = Tier::kHint;
    toolkit.is_chosen = !toolkit.root.empty();
    return toolkit.is_chosen;
  };
  const auto found_by = [&](std::string (Inputs::*read)(const std::string&) const,
                            const Strings& names) {
    return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
      const std::string value = (inputs.*read)(name);
      const bool is_command = ends_with(name, "COMPILER") || name == "CUDACXX";
      const Strings words =
          is_command && !host.is_file(value) ? shell_words(value) : Strings{value};
      return !words.empty() && !words[0].empty() &&
             found_at(is_command && !contains(words[0], "/") ? inputs.program(words[0])
                                                             : inputs.path(words[0]),
                      name);
    });
  };
  const auto found_on_path = [&] { return found_at(inputs.program("nvcc"), "nvcc on PATH"); };
  const auto found_on_prefix_path = [&] {
    const Strings prefixes = inputs.paths(inputs.value("CMAKE_PREFIX_PATH"));
    return std::any_of(prefixes.begin(), prefixes.end(), [&](const std::string& prefix) {
      return host.is_program(prefix + "/bin/nvcc") && found_at(prefix, "CMAKE_PREFIX_PATH");
    });
  };
  // A CMake variable beats the environment. In the environment, CMake never reads CUDA_HOME, while
  // most other builds read it first.
  const bool is_cmake =
      !inputs.variable("CMAKE_BINARY_DIR").empty() || inputs.cmake_flag("ClusterDetect__FOR_CMAKE");
  const bool is_found =
      found_by(&Inputs::variable, cuda_root_names()) ||
      (is_cmake ? found_by(&Inputs::environment, {"CUDACXX", "CUDAToolkit_ROOT"}) ||
                      found_on_prefix_path() || found_on_path() ||
                      found_by(&Inputs::environment, {"CUDA_PATH", "CUDA_HOME", "CUDA_ROOT"})
                : found_by(&Inputs::environment, {"CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH",
                                                  "CUDACXX", "CUDA_ROOT"}) ||
                      found_on_path() || found_on_prefix_path());
  return is_found ? toolkit : CudaToolkit{};
}

std::vector<CudaToolkit> installed_cuda_toolkits(const Inputs& inputs, const Search& search,
                                                 const SearchHints& hints) {
  Host& host = inputs.host();
  std::vector<CudaToolkit> toolkits;
  const auto add = [&](const std::string& pattern, const std::string& origin, Tier tier) {
    for (const auto& root : contains(pattern, "*") ? host.glob(pattern) : Strings{pattern}) {
      const auto is_it = [&](const CudaToolkit& known) { return host.same_file(known.root, root); };
      if (std::any_of(toolkits.begin(), toolkits.end(), is_it)) continue;
      CudaToolkit toolkit = cuda_toolkit_at(host, search, root);
      if (toolkit.root.empty()) continue;
      toolkit.origin = origin;
      toolkit.tier = tier;
      toolkit.is_chosen = tier == Tier::kEnvironment;
      toolkits.push_back(std::move(toolkit));
    }
  };
  for (const auto& environment : search.environments().in_order) {
    add(environment.prefix, environment.origin, Tier::kEnvironment);
    for (const auto& site : site_packages_of(host, environment.prefix)) {
      for (const auto& wheel : hints.wheel_dirs)
        add(join_path(site, wheel), environment.origin, Tier::kEnvironment);
    }
  }
  for (const auto& name : hints.toolkit_roots) {
    const std::string root = inputs.path(inputs.value(name));
    if (root.empty()) continue;
    add(root, name, Tier::kToolkit);
    for (const auto& below : hints.toolkit_dirs) add(join_path(root, below), name, Tier::kToolkit);
  }
  for (const auto& pattern :
       inputs.cmake_flag("CMAKE_FIND_USE_CMAKE_SYSTEM_PATH", true) ? hints.vendor_dirs : Strings{})
    add(search.for_target(pattern),
        pattern == "/usr/local/cuda" ? "the default" : "well-known directory", Tier::kSystem);
  return toolkits;
}

std::string cuda_driver_version(Host& host) {
  const std::string text = host.read_text("/proc/driver/nvidia/version").value_or("");
  for (const auto& word : split(text.substr(0, text.find('\n')), " ")) {
    if (word == leading_version(word) && contains(word, ".")) return word;
  }
  return {};
}

std::uint64_t newest_cuda_for(const std::string& driver) {
  for (const auto& [first_driver, cuda] :
       {std::pair{"580", 13U}, {"525", 12U}, {"450", 11U}, {"410", 10U}}) {
    if (compare_versions(driver, first_driver) >= 0) return cuda;
  }
  return 0;
}

}  // namespace clusterdetect
