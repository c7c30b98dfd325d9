#include "core/special/cuda_fit.h"

#include "core/base/path.h"
#include "core/resolve/headers.h"
#include "core/resolve/soundness.h"

namespace clusterdetect {
namespace {

// The sets of directories that may hold the CUDA runtime's headers, best first.
std::vector<Strings> cuda_header_choices(Finder& finder, const Install& install) {
  Host& host = finder.host();
  const CudaToolkit& toolkit = finder.cuda();
  std::vector<Strings> choices;
  const auto add = [&](const std::string& directory) {
    if (directory.empty()) return;
    choices.push_back({directory});
    append(choices.back(), companion_wheel_headers(host, directory));
  };
  if (toolkit.is_chosen) add(toolkit.include_dir);
  add(cuda_toolkit_at(host, finder.search(), install.prefix).include_dir);
  if (finder.toolchain().sysroot.empty()) add(toolkit.include_dir);
  // CUDA 12 has a wheel for each part, and later releases share one directory.
  const std::string wheels = parent_of(install.prefix);
  if (host.is_file(wheels + "/cuda_runtime/include/cuda_runtime.h")) {
    add(wheels + "/cuda_runtime/include");
  }
  for (const auto& header :
       name_of(wheels) == "nvidia" ? host.glob(wheels + "/cu1*/include/cuda_runtime.h") : Strings{})
    add(parent_of(header));
  return choices;
}

std::string cuda_headers_advice(Finder& finder, const Install& install) {
  const auto built_for = install.details.find("cuda");
  const std::string major = built_for == install.details.end() ? "" : major_of(built_for->second);
  std::string otherwise = "set CUDAToolkit_ROOT to a whole CUDA toolkit";
  if (major.empty() || compare_versions(major, "12") < 0) return otherwise;
  if (name_of(parent_of(install.prefix)) == "nvidia") {
    return (major == "12" ? "pip install nvidia-cuda-runtime-cu12 nvidia-cuda-nvcc-cu12 "
                            "nvidia-cuda-cccl-cu12, or "
                          : "pip install 'cuda-toolkit[cudart,crt,cccl]==" + major + ".*', or ") +
           otherwise;
  }
  if (!is_conda_environment(finder.host(), install.prefix)) return otherwise;
  return "conda install -c conda-forge cuda-cudart-dev cuda-crt, or " + otherwise;
}

Place place_that_torch_loads(Finder& finder, const Package& package) {
  const auto& torch = finder.torch();
  const std::string library = torch ? loaded_by_torch(finder, *torch, package) : "";
  return library.empty()
             ? Place{}
             : place_at(finder.host(), prefix_of(parent_of(library)), "torch", Tier::kEnvironment);
}

std::string advice_for_major(Finder& finder, const Package& package, const Install& install,
                             const std::string& major) {
  if (name_of(parent_of(install.prefix)) == "nvidia")
    return "pip install --force-reinstall nvidia-" + package.key() + "-cu" + major;
  if (is_conda_environment(finder.host(), install.prefix))
    return "conda install -c conda-forge " + package.distribution.conda + " cuda-version=" + major;
  return "install the " + package.name + " built for CUDA " + major;
}

}  // namespace

void check_cuda_major(Finder& finder, const Package& package, Install& install,
                      const std::string& built_for) {
  if (built_for.empty()) return;
  install.details["cuda"] = built_for;
  const CudaToolkit& toolkit = finder.cuda();
  const auto& torch = finder.torch();
  const bool follows_torch = !toolkit.is_chosen && torch && !torch->cuda.empty();
  const std::string& wanted = follows_torch ? torch->cuda : toolkit.version;
  if (wanted.empty() || leading_number(built_for) == leading_number(wanted)) return;
  const std::string driver = cuda_driver_version(finder.host());
  const std::string detail =
      install.library + " was built for CUDA " + built_for + ", but " +
      (follows_torch ? torch->describe() + " is for CUDA " + wanted
                     : "the toolkit is " + wanted + " (" + toolkit.origin + ")") +
      (driver.empty() ? ""
                      : " and the driver " + driver + " (CUDA " +
                            std::to_string(newest_cuda_for(driver)) + ")");
  // An environment's copy may well be meant for a toolkit that nothing names yet, and a project may
  // have nothing to do with the torch beside it.
  const bool is_binding =
      toolkit.is_chosen || (follows_torch && finder.is_asked_for(package_named("Torch", "")));
  if (!is_binding && install.tier < Tier::kToolkit) return install.notes.push_back(detail);
  install.refuse(Reason::kCudaMismatch, detail,
                 advice_for_major(finder, package, install, major_of(wanted)) +
                     (follows_torch ? ""
                                    : ", or set CUDAToolkit_ROOT to a CUDA " + major_of(built_for) +
                                          " toolkit"));
}

void add_cuda_headers(Finder& finder, const Package& package, Install& install) {
  std::vector<Strings> choices = cuda_header_choices(finder, install);
  choices.emplace_back();
  std::optional<MissingHeader> first_missing;
  for (const auto& choice : choices) {
    Strings added;
    for (const auto& directory : choice) {
      if (!finder.host().same_file(directory, install.include_dir) &&
          !finder.search().root_path_filter().is_host_system(directory) &&
          path_hazard(directory, false).empty())
        added.push_back(directory);
    }
    Strings directories = {install.include_dir};
    append(directories, added);
    const auto missing =
        find_missing_header(finder, join_path(install.include_dir, package.header), directories);
    if (!missing) return append(install.more_include_dirs, added);
    if (!first_missing) first_missing = missing;
  }
  if (!first_missing || package.has_header(first_missing->name)) return;
  install.refuse(
      Reason::kMissingDependency,
      first_missing->included_by + " includes " + first_missing->name + ", which was not found",
      cuda_headers_advice(finder, install));
}

Strings companion_wheel_headers(Host& host, const std::string& include_dir) {
  Strings directories;
  for (const char* wheel : {"/cuda_nvcc/include", "/cuda_cccl/include"}) {
    std::string directory = parent_of(parent_of(include_dir)) + wheel;
    if (ends_with(include_dir, "/cuda_runtime/include") && host.is_directory(directory))
      directories.push_back(std::move(directory));
  }
  return directories;
}

std::string loaded_by_torch(Finder& finder, const InstalledTorch& torch, const Package& package) {
  Loader& loader = finder.loader();
  for (const char* name : {"libtorch_cuda.so", "libtorch_nvshmem.so", "libtorch_global_deps.so"}) {
    const std::string user = torch.root + "/lib/" + name;
    if (!finder.host().is_file(user)) continue;
    for (const auto& need : loader.binary(user).needed) {
      if (!starts_with(need, "lib" + package.libraries[0] + ".so")) continue;
      const auto is_it = [&need](const Loaded& loaded) { return loaded.name == need; };
      for (const auto& loaded : loader.load(user, is_it)) {
        if (is_it(loaded) && !loaded.path.empty())
          return join_path(finder.host().real_path(parent_of(loaded.path)), need);
      }
    }
  }
  return {};
}

void follow_cuda_and_torch(Package& package) {
  package.lead = place_that_torch_loads;
  Strings roots = cuda_root_names();
  append(roots, package.search_hints.toolkit_roots);
  package.search_hints.toolkit_roots = roots;
}

}  // namespace clusterdetect
