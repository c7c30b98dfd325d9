#include <algorithm>

#include "core/base/path.h"
#include "core/binary/header_macros.h"
#include "core/resolve/locate.h"
#include "core/resolve/toolkit_choice.h"
#include "core/special/cuda_fit.h"
#include "core/special/cuda_host_compiler.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

// "12.9.79" of libcudart.so.12.9.79. A wheel has only libcudart.so.12.
std::string runtime_version(Host& host, const std::string& library) {
  return leading_version(so_suffix_of(name_of(host.real_path(library))));
}

// Of a real nvcc, or of a script that stands in front of one and repeats its banner.
std::string nvcc_version(Host& host, const std::string& nvcc) {
  constexpr const char* kBanner = "Cuda compilation tools, release ";
  if (read_binary(host, nvcc).kind == BinaryKind::kScript) {
    const std::string text = host.read_text(nvcc).value_or("");
    const auto at = text.find(kBanner);
    return at == std::string::npos ? ""
                                   : leading_version(text.substr(text.find("release ", at) + 8));
  }
  const Strings rests = strings_after(host, nvcc, kBanner);
  return rests.empty() ? "" : leading_version(rests[0]);
}

std::vector<Place> toolkit_places(Finder& finder) {
  std::vector<Place> places;
  for (const auto& toolkit : toolkits_in_order(finder)) {
    Place& place = places.emplace_back();
    place.prefix = toolkit.root;
    place.origin = toolkit.origin;
    place.tier = toolkit.tier;
    if (toolkit.include_dir.empty()) continue;
    place.include_dirs = {toolkit.include_dir};
    place.library_dirs = library_dirs_of(finder.host(), parent_of(toolkit.include_dir),
                                         finder.toolchain().multiarch);
  }
  return places;
}

std::vector<Install> locate_toolkit(Finder& finder, const Package& package, const Place& place) {
  Strings library_dirs = library_dirs_in(finder, place);
  // conda has links in the environment's lib, where the loader's other needs are too.
  if (is_conda_environment(finder.host(), place.prefix))
    std::reverse(library_dirs.begin(), library_dirs.end());
  auto installs = pair_up(finder, package, place, include_dirs_in(finder, place), library_dirs);
  if (installs.empty()) {
    installs = {install_at(place)};
    installs[0].refuse(Reason::kNotFound, place.prefix + " has no " + package.header);
  }
  for (auto& install : installs) install.ends_search = place.tier == Tier::kHint;
  return installs;
}

// The HPC SDK keeps the mathematical libraries apart, and CUDA 12 has a wheel for each.
void add_toolkit_features(Finder& finder, Install& install) {
  Host& host = finder.host();
  const std::string target = parent_of(install.include_dir);
  Strings directories = library_dirs_of(host, target, finder.toolchain().multiarch);
  add_once(directories, parent_of(install.library));
  for (const auto& directory : Strings(directories)) directories.push_back(directory + "/stubs");
  directories.push_back(install.prefix + "/extras/CUPTI/lib64");
  const std::string above = parent_of(install.prefix);
  if (name_of(above) == "nvidia") append(directories, host.glob(above + "/*/lib"));
  if (name_of(above) == "cuda")
    directories.push_back(parent_of(above) + "/math_libs/" + name_of(install.prefix) + "/lib64");
  install.features.emplace_back("runtime");
  for (const auto& [feature, library, header] : {std::tuple{"stubs", "cuda", "cuda.h"},
                                                 {"nvml", "nvidia-ml", "nvml.h"},
                                                 {"nvrtc", "nvrtc", "nvrtc.h"},
                                                 {"cublas", "cublas", "cublas_v2.h"},
                                                 {"cublaslt", "cublasLt", "cublasLt.h"},
                                                 {"cufft", "cufft", "cufft.h"},
                                                 {"curand", "curand", "curand.h"},
                                                 {"cusolver", "cusolver", "cusolverDn.h"},
                                                 {"cusparse", "cusparse", "cusparse.h"},
                                                 {"cupti", "cupti", "cupti.h"},
                                                 {"cufile", "cufile", "cufile.h"},
                                                 {"nvjitlink", "nvJitLink", "nvJitLink.h"}}) {
    for (const auto& directory : directories) {
      const bool has_header = host.is_file(join_path(install.include_dir, header)) ||
                              host.is_file(parent_of(directory) + "/include/" + header);
      const Strings& files = host.list(directory, std::string("lib") + library + ".so*");
      if (!has_header || files.empty() || has(install.features, feature)) continue;
      install.features.emplace_back(feature);
      install.components.push_back({feature, join_path(directory, files[0]), {}, {}});
    }
  }
}

void check_parts_agree(Finder& finder, Install& install) {
  Host& host = finder.host();
  const std::string headers = install.include_dir + " has the headers of CUDA " + install.version;
  const std::string runtime = so_suffix_of(finder.loader().binary(install.binary).soname);
  const std::string fix = is_conda_environment(host, install.prefix)
                              ? "conda install -c conda-forge cuda-toolkit=" + install.version
                              : "install one release of CUDA there, or select another toolkit";
  if (!runtime.empty() && !install.version.empty() &&
      major_of(runtime) != major_of(install.version)) {
    return install.refuse(Reason::kVersionMismatch,
                          headers + ", but " + install.library + " is of CUDA " + major_of(runtime),
                          fix);
  }
  const std::string nvcc = install.prefix + "/bin/nvcc";
  if (!host.is_program(nvcc)) return add_once(install.notes, "it has no nvcc");
  const std::string compiler = nvcc_version(host, nvcc);
  if (!compiler.empty() && !install.version.empty() && compiler != install.version) {
    return install.refuse(Reason::kVersionMismatch,
                          headers + ", but " + nvcc + " is release " + compiler, fix);
  }
  install.features.emplace_back("nvcc");
  install.details["nvcc"] = nvcc;
  check_host_compiler(finder, install);
}

// torch refuses to build an extension with another major release than its own.
void check_fits_torch(Finder& finder, Install& install) {
  const auto& torch = finder.torch();
  if (!torch || torch->cuda.empty() || install.version.empty() ||
      major_of(torch->cuda) == major_of(install.version))
    return;
  const std::string detail = torch->describe() + " is built for CUDA " + torch->cuda + ", but " +
                             install.prefix + " is CUDA " + install.version;
  const std::string fix = "install a CUDA " + major_of(torch->cuda) +
                          " toolkit (conda install -c conda-forge cuda-toolkit=" + torch->cuda +
                          "), or a torch that is built for CUDA " + major_of(install.version);
  if (!finder.is_asked_for(package_named("Torch", ""))) return install.notes.push_back(detail);
  if (install.tier == Tier::kHint) return install.warnings.push_back(detail + "; " + fix);
  install.refuse(Reason::kCudaMismatch, detail, fix);
}

void inspect_toolkit(Finder& finder, const Package& /*package*/, Install& install) {
  Host& host = finder.host();
  install.version = cuda_toolkit_at(host, finder.search(), install.prefix).version;
  install.more_include_dirs = companion_wheel_headers(host, install.include_dir);
  check_parts_agree(finder, install);
  check_fits_torch(finder, install);
  if (!install.usable()) return;
  add_toolkit_features(finder, install);
  const std::string driver = finder.toolchain().is_cross ? "" : cuda_driver_version(host);
  if (!driver.empty() && newest_cuda_for(driver) < leading_number(install.version).value_or(0)) {
    install.notes.push_back("this machine's driver " + driver +
                            " is too old to run programs of CUDA " + install.version);
  }
  // configure scripts expect include and lib right below the directory that they are given.
  const bool has_usual_layout = host.is_file(install.prefix + "/include/cuda_runtime.h");
  install.details["with_cuda"] = has_usual_layout ? install.prefix : parent_of(install.include_dir);
  if (!finder.inputs().variable("CMAKE_BINARY_DIR").empty()) return;
  install.notes.push_back("for other builds: CUDA_HOME=" + install.prefix +
                          ", --with-cuda=" + install.details["with_cuda"]);
  install.more_entries["CUDAToolkit_ROOT"] = install.prefix;
  if (has(install.features, "nvcc"))
    install.more_entries["CMAKE_CUDA_COMPILER"] = install.details["nvcc"];
}

}  // namespace

void apply_cuda_strategy(Package& package) {
  package.entries.clear();
  package.kind = PackageKind::kToolkit;
  package.has_stock_module = true;
  package.more_inputs = cuda_root_names();
  append(package.more_inputs, host_compiler_input_names());
  package.more_inputs.emplace_back("CMAKE_CUDA_COMPILER_VERSION");
  package.library_version = runtime_version;
  package.places = toolkit_places;
  package.locate = locate_toolkit;
  package.inspect = inspect_toolkit;
}

}  // namespace clusterdetect
