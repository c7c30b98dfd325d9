#include "build/loads/copies.h"

#include <fmt/format.h>

#include <array>
#include <set>

#include "core/base/path.h"
#include "core/binary/well_known.h"
#include "core/resolve/advice.h"

namespace clusterdetect {
namespace {

struct Provider {
  std::string_view stem;  // of the SONAME
  const char* conda;
  const char* wheel;  // NVIDIA's, without its CUDA release
};

constexpr std::array<Provider, 17> kProviders = {{
    {"libcudart", "cuda-cudart", "nvidia-cuda-runtime"},
    {"libnvrtc", "cuda-nvrtc", "nvidia-cuda-nvrtc"},
    {"libcupti", "cuda-cupti", "nvidia-cuda-cupti"},
    {"libcublas", "libcublas", "nvidia-cublas"},
    {"libcublasLt", "libcublas", "nvidia-cublas"},
    {"libnvJitLink", "libnvjitlink", "nvidia-nvjitlink"},
    {"libcusparse", "libcusparse", ""},
    {"libcusolver", "libcusolver", ""},
    {"libcufft", "libcufft", ""},
    {"libcurand", "libcurand", ""},
    {"libstdc++", "libstdcxx", ""},
    {"libgomp", "libgomp", ""},
    {"libgfortran", "libgfortran", ""},
    {"libnuma", "libnuma", ""},
    {"libnl-3", "libnl", ""},
    {"libnl-route-3", "libnl", ""},
    {"libmlx5", "rdma-core", ""},
}};

}  // namespace

Copies::Copies(const Inputs& inputs, const Loading& loading)
    : host_(inputs.host()),
      toolchain_(read_toolchain(inputs)),
      search_(inputs, toolchain_),
      loader_(host_, {loading.request.settings.architecture, "", "", ""}) {
  directories_ = loader_.run_path_of(loading.request.file);
  append(directories_, inputs.paths(inputs.environment("LD_LIBRARY_PATH")));
  directories_.push_back(parent_of(loading.request.file));
  for (const auto& environment : search_.environments().in_order) add_prefix(environment.prefix);
  // An extension's own environment need not be the active one.
  if (const auto at = loading.request.file.rfind("/lib/python3"); at != std::string::npos)
    add_prefix(loading.request.file.substr(0, at));
  for (const auto& library : loading.libraries) {
    if (!library.loaded.path.empty()) add_once(directories_, parent_of(library.loaded.path));
  }
  append(directories_, inputs.paths(inputs.environment("LIBRARY_PATH")));
  for (const char* name : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT", "ROCM_PATH"})
    add_prefix(inputs.path(inputs.value(name)));
  for (const auto& prefix : inputs.paths(inputs.value("CMAKE_PREFIX_PATH"))) add_prefix(prefix);
  for (const auto& directory : inputs.paths(inputs.environment("PATH")))
    add_prefix(prefix_of(directory));
  for (const char* pattern : {"/usr/local", "/usr/local/*", "/opt/*"}) {
    for (const auto& prefix : host_.glob(pattern)) add_prefix(prefix);
  }
  const std::string known = inputs.environment("HOME") + "/.conda/environments.txt";
  for (const auto& prefix : split(host_.read_text(known).value_or(""), "\n")) add_prefix(prefix);
}

void Copies::add_prefix(const std::string& prefix) {
  if (!host_.is_directory(prefix)) return;
  for (const auto& directory : library_dirs_of(host_, prefix, toolchain_.multiarch))
    add_once(directories_, directory);
  for (const auto& site : site_packages_of(host_, prefix)) {
    for (const char* pattern : {"/nvidia/*/lib", "/*/lib"})
      append(directories_, host_.glob(site + pattern));
  }
}

Strings Copies::of(const std::string& soname) {
  Strings directories = directories_;
  if (const Package* package = package_of_soname(soname)) {
    search_.each_place(package->name, package->search_hints, [&](const Place& place) {
      append(directories, place.library_dirs);
      append(directories, library_dirs_of(host_, place.prefix, toolchain_.multiarch));
      return true;
    });
  }
  directories.push_back(parent_of(loader_.find_in_system(soname).path));
  Strings copies;
  std::set<std::string> met;
  for (const auto& directory : directories) {
    const std::string path = loader_.first_in({directory}, soname);
    if (!path.empty() && name_of(directory) != "stubs" && !contains(directory, ":") &&
        loader_.binary(path).kind == BinaryKind::kShared &&
        met.insert(host_.stat(path).identity).second)
      copies.push_back(path);
  }
  return copies;
}

std::string advice_to_install(const Inputs& inputs, const std::string& soname) {
  if (is_driver_library(soname))
    return soname +
           " comes with the driver: run on a node that has it, and in a container pass it in";
  const Environments environments = read_environments(inputs);
  const std::string stem = soname.substr(0, soname.find(".so"));
  const std::string major =
      leading_version(soname.substr(std::min(stem.size() + 4, soname.size())));
  for (const auto& provider : kProviders) {
    if (provider.stem != stem) continue;
    const bool is_cudas = *provider.wheel != '\0' && !major.empty();
    if (is_cudas && (environments.conda.empty() || !environments.virtualenv.empty())) {
      const std::string release = major_of(major);
      return compare_versions(release, "13") < 0
                 ? fmt::format("pip install {}-cu{}", provider.wheel, release)
                 : fmt::format("pip install '{}=={}.*'", provider.wheel, release);
    }
    if (!environments.conda.empty()) {
      return fmt::format("conda install -c conda-forge {}{}", provider.conda,
                         is_cudas ? "=" + major_of(major) : "");
    }
  }
  if (const Package* package = package_of_soname(soname)) {
    const Toolchain toolchain = read_toolchain(inputs);
    Finder finder(inputs, toolchain, Depth::kFirstUsable);
    return fmt::format("install the {} that has {}: {}", package->name, soname,
                       install_advice(finder, *package, Reason::kNotFound));
  }
  return inputs.host().is_directory("/etc/apt")
             ? fmt::format("install the package that `apt-file search {}` names", soname)
             : fmt::format("install the package that `dnf provides '*/{}'` names", soname);
}

}  // namespace clusterdetect
