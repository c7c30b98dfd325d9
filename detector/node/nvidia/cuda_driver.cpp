#include <fmt/format.h>

#include "core/base/path.h"
#include "core/resolve/finder.h"
#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/nvidia/nvidia_facts.h"

namespace clusterdetect {
namespace {

// The CUDA that jobs of this shell will use, and the newest that the driver can run.
struct CudaInUse {
  static constexpr const char* kSubject = "the CUDA in use";
  static CudaInUse gather(Gatherer& gatherer) {
    CudaInUse use;
    use.driver = gatherer.get<NvidiaModule>().version;
    if (use.driver.empty()) return use;
    Host& host = gatherer.host();
    // NVIDIA's compatibility package has a newer libcuda than the kernel module.
    const std::string library =
        name_of(host.real_path(native_loader(host).find("libcuda.so.1").path));
    const std::string of_library = so_suffix_of(library);
    if (compare_versions(of_library, use.driver) > 0) use.driver = of_library;

    const Inputs inputs(host, gatherer.variables());
    const Toolchain toolchain = read_toolchain(inputs);
    Finder finder(inputs, toolchain, Depth::kFirstUsable);
    if (const auto& torch = finder.torch(); torch && !torch->cuda.empty())
      use.users.emplace_back(torch->describe(), torch->cuda);
    // A toolkit that merely lies on the node says nothing about its jobs.
    const CudaToolkit& toolkit = finder.cuda();
    const bool is_asked_for = contains(
        lower(inputs.value("ClusterDetect_REQUIRE") + inputs.value("ClusterDetect_PACKAGES")),
        "cuda");
    if (!toolkit.version.empty() &&
        (toolkit.is_selected() || is_asked_for || (toolkit.is_chosen && use.users.empty())))
      use.users.emplace_back(fmt::format("the toolkit {} ({})", toolkit.root, toolkit.origin),
                             toolkit.version);
    return use;
  }
  std::string driver;
  std::vector<std::pair<std::string, std::string>> users;  // each with its CUDA
};

Verdict judge_cuda_driver(const CudaInUse& use) {
  if (use.driver.empty()) return skipped("no NVIDIA driver");
  if (use.users.empty()) return skipped("no CUDA toolkit or torch is in use");
  Verdict verdict;
  const auto newest = newest_cuda_for(use.driver);
  for (const auto& [user, cuda] : use.users) {
    if (leading_number(cuda).value_or(0) <= newest) {
      verdict.pass(fmt::format("the driver {} runs CUDA {}, for {}", use.driver, cuda, user));
    } else {
      verdict.fail(fmt::format("{} needs CUDA {}, and the driver {} runs CUDA {} at most", user,
                               cuda, use.driver, newest));
    }
  }
  return verdict;
}

}  // namespace

Checks cuda_driver_checks() {
  return {make_check(
      "gpu.cuda", "The driver is new enough for the CUDA in use",
      "update the driver, install NVIDIA's cuda-compat package, or use a build for an older CUDA",
      judge_cuda_driver)};
}

}  // namespace clusterdetect
