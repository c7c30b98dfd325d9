#include "core/configure/cuda_lead.h"

#include "core/base/path.h"
#include "core/render/summary.h"

namespace clusterdetect {

void lead_to_toolkit(Reply& reply, const Report& report) {
  const Outcome& outcome = *report.outcome("cuda");
  if (outcome.refusal.reason == Reason::kDisabled) return;
  // The project may only be trying, so a miss is no error.
  reply.say({"ClusterDetect: the project asks for CUDA"});
  reply.say(package_lines(report, outcome, false));
  if (!outcome.chosen || !has(outcome.chosen->features, "nvcc")) return;
  const Install& toolkit = *outcome.chosen;
  reply.warn(toolkit.warnings);
  reply.call("lead_to_cuda", {toolkit.prefix, toolkit.details.at("nvcc")});
  // FindCUDAToolkit does not know a wheel's libraries, which have only their SONAME.
  const auto name_library = [&reply](const std::string& library) {
    const std::string name = name_of(library);
    const auto ending = name.find(".so.");
    if (ending == std::string::npos) return;
    reply.call("name_cuda_library", {"CUDA_" + name.substr(3, ending - 3) + "_LIBRARY", library});
    if (starts_with(name, "libcudart.")) reply.call("name_cuda_library", {"CUDA_CUDART", library});
  };
  name_library(toolkit.library);
  for (const auto& component : toolkit.components) name_library(component.library);
}

}  // namespace clusterdetect
