#include "core/resolve/toolkit_choice.h"

#include <algorithm>

#include "core/base/path.h"

namespace clusterdetect {
namespace {

// The release that an active environment's own libraries were built for.
std::string cuda_of_environments(Finder& finder) {
  Host& host = finder.host();
  for (const auto& environment : finder.search().environments().in_order) {
    for (const auto& site : site_packages_of(host, environment.prefix)) {
      for (const auto& wheel : host.list(site, "nvidia_*_cu1*.dist-info"))
        return leading_version(wheel.substr(wheel.find("_cu1") + 3));
    }
    for (const auto& record : host.list(environment.prefix + "/conda-meta", "cuda-version-*.json"))
      return leading_version(record.substr(13));
  }
  return {};
}

}  // namespace

std::vector<CudaToolkit> toolkits_in_order(Finder& finder) {
  if (CudaToolkit selected = selected_cuda_toolkit(finder.inputs(), finder.search());
      !selected.root.empty())
    return {std::move(selected)};
  std::vector<CudaToolkit> toolkits = installed_cuda_toolkits(
      finder.inputs(), finder.search(), package_named("CUDA", "").search_hints);
  if (toolkits.empty()) return toolkits;
  const auto& torch = finder.torch();
  std::string wanted = torch ? torch->cuda : "";
  for (auto& toolkit : toolkits) {
    toolkit.is_chosen =
        toolkit.is_chosen ||
        (!wanted.empty() && leading_number(wanted) == leading_number(toolkit.version));
  }
  if (toolkits.size() == 1) return toolkits;
  if (wanted.empty()) wanted = cuda_of_environments(finder);
  const auto rank = [&](const CudaToolkit& toolkit) {
    const bool fits = wanted.empty() || leading_number(wanted) == leading_number(toolkit.version);
    return std::tuple(!fits, !finder.host().is_program(toolkit.root + "/bin/nvcc"), toolkit.tier,
                      toolkit.version != wanted);
  };
  std::stable_sort(
      toolkits.begin(), toolkits.end(),
      [&rank](const CudaToolkit& a, const CudaToolkit& b) { return rank(a) < rank(b); });
  return toolkits;
}

}  // namespace clusterdetect
