#include "core/base/path.h"
#include "core/resolve/headers.h"
#include "core/resolve/locate.h"
#include "core/resolve/needs.h"
#include "core/resolve/soundness.h"
#include "core/resolve/versions.h"
#include "core/special/collectives.h"
#include "core/special/strategies.h"

namespace clusterdetect {
namespace {

std::string nccl_library_version(Host& host, const std::string& library) {
  return leading_version(collective_banner(host, library, "NCCL"));
}

void check_cuda_major(Finder& finder, Install& install, const std::string& built_for) {
  const CudaToolkit& toolkit = finder.cuda();
  if (built_for.empty() || toolkit.version.empty() ||
      leading_number(built_for) == leading_number(toolkit.version)) {
    return;
  }
  const std::string driver = describe_cuda_driver(finder.host());
  const std::string detail = install.library + " was built for CUDA " + built_for +
                             ", but the toolkit is " + toolkit.version + " (" + toolkit.origin +
                             ")" + (driver.empty() ? "" : " and the driver " + driver);
  // An environment's NCCL may well be meant for a toolkit that nothing names yet.
  if (!toolkit.is_chosen && install.tier < Tier::kToolkit) return install.notes.push_back(detail);
  install.refuse(Reason::kCudaMismatch, detail,
                 "install the NCCL built for CUDA " + split(toolkit.version, ".")[0] +
                     ", or set CUDAToolkit_ROOT to a CUDA " + split(built_for, ".")[0] +
                     " toolkit");
}

// The sets of directories that may hold the CUDA runtime's headers, best first.
std::vector<Strings> cuda_header_choices(Finder& finder, const Install& install) {
  Host& host = finder.host();
  const CudaToolkit& toolkit = finder.cuda();
  std::vector<Strings> choices;
  const auto add = [&](const std::string& directory) {
    if (!directory.empty()) choices.push_back({directory});
  };
  if (toolkit.is_chosen) add(toolkit.include_dir);
  add(cuda_toolkit_at(host, finder.search(), install.prefix).include_dir);
  if (finder.toolchain().sysroot.empty()) add(toolkit.include_dir);
  // CUDA 12 has a wheel for each part, and later releases share one directory.
  const std::string wheels = parent_of(install.prefix);
  if (host.is_file(wheels + "/cuda_runtime/include/cuda_runtime.h")) {
    add(wheels + "/cuda_runtime/include");
    for (const char* wheel : {"/cuda_nvcc/include", "/cuda_cccl/include"}) {
      if (host.is_directory(wheels + wheel)) choices.back().push_back(wheels + wheel);
    }
  }
  for (const auto& header :
       name_of(wheels) == "nvidia" ? host.glob(wheels + "/cu1*/include/cuda_runtime.h") : Strings{})
    add(parent_of(header));
  return choices;
}

std::string cuda_headers_advice(Finder& finder, const Install& install) {
  const auto built_for = install.details.find("cuda");
  const std::string major =
      built_for == install.details.end() ? "" : split(built_for->second, ".")[0];
  const std::string otherwise = "set CUDAToolkit_ROOT to a whole CUDA toolkit";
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

// nccl.h includes the CUDA runtime's headers.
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

// The wheels for each CUDA major all unpack to nvidia/nccl.
void warn_of_shared_wheel_dir(Host& host, Install& install) {
  if (!ends_with(install.prefix, "/nvidia/nccl")) return;
  Strings wheels;
  for (const auto& name :
       host.list(parent_of(parent_of(install.prefix)), "nvidia_nccl_cu*.dist-info")) {
    add_once(wheels, replace_all(name.substr(0, name.find('-')), "_", "-"));
  }
  if (wheels.size() < 2) return;
  install.warnings.push_back(join(wheels, " and ") + " both own " + install.library +
                             ", which is NCCL " + install.version + " for CUDA " +
                             install.details["cuda"] +
                             "; removing one deletes it, so: pip uninstall " + join(wheels, " ") +
                             ", then install one again");
}

void inspect_nccl(Finder& finder, const Package& package, Install& install) {
  const std::string banner = collective_banner(finder.host(), install.binary, "NCCL");
  agree_on_version(package, install, version_of_header(finder.host(), package, install.include_dir),
                   leading_version(banner));
  const auto platform = banner.find("+cuda");
  const std::string built_for =
      platform == std::string::npos ? "" : leading_version(banner.substr(platform + 5));
  if (!built_for.empty()) install.details["cuda"] = built_for;
  check_cuda_major(finder, install, built_for);
  warn_of_shared_wheel_dir(finder.host(), install);
  add_cuda_headers(finder, package, install);
  if (install.is_static)
    add_once(install.link_libraries, find_plain_library(finder, install, "cudart_static"));
}

// The HPC SDK has an NCCL for each CUDA, and a link that follows the driver that its installer met.
std::vector<Install> locate_nccl(Finder& finder, const Package& package, const Place& place) {
  if (!ends_with(place.prefix, "/comm_libs/nccl")) return locate_in_place(finder, package, place);
  const std::string& cuda = finder.cuda().version;
  Place matching;
  matching.prefix = join_path(parent_of(place.prefix), cuda + "/nccl");
  if (!cuda.empty() && !finder.host().is_directory(matching.prefix)) {
    const Strings of_major =
        finder.host().glob(join_path(parent_of(place.prefix), split(cuda, ".")[0] + ".*/nccl"));
    if (!of_major.empty()) matching.prefix = of_major[0];
  }
  matching.origin = place.origin;
  matching.tier = place.tier;
  matching.outside_sysroot = place.outside_sysroot;
  if (cuda.empty() || !finder.host().is_directory(matching.prefix) ||
      finder.host().same_file(matching.prefix, place.prefix)) {
    return locate_in_place(finder, package, place);
  }
  auto installs = locate_in_place(finder, package, matching);
  for (auto& install : installs) {
    install.warnings.push_back(place.prefix + " leads to " + finder.host().real_path(place.prefix) +
                               ", which is not for CUDA " + cuda + "; using " + matching.prefix);
  }
  return installs;
}

}  // namespace

void apply_nccl_strategy(Package& package) {
  package.more_inputs = {"CMAKE_CUDA_COMPILER_VERSION"};
  package.library_version = nccl_library_version;
  package.inspect = inspect_nccl;
  package.locate = locate_nccl;
  Strings roots = cuda_root_names();
  append(roots, package.search_hints.toolkit_roots);
  package.search_hints.toolkit_roots = roots;
}

}  // namespace clusterdetect
