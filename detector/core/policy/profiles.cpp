#include "core/policy/profiles.h"

#include "core/base/error.h"

namespace clusterdetect {
namespace {

std::vector<Profile> describe_profiles() {
  std::vector<Profile> profiles;
  const auto add = [&profiles](const char* name, const char* other_project_names = "") -> Profile& {
    profiles.emplace_back();
    profiles.back().name = name;
    profiles.back().project_names = split(std::string(name) + " " + other_project_names, " ");
    return profiles.back();
  };

  Profile& pytorch = add("pytorch", "torch caffe2");
  pytorch.spellings = {{"Gloo", {"GLOO_LIBRARY", "library"}}};
  pytorch.bundle = {
      "Gloo", "third_party/gloo/CMakeLists.txt", {"USE_SYSTEM_GLOO", "USE_SYSTEM_LIBS"}};
  pytorch.repairs = {{"gloo", "Gloo"}};

  add("gloo").builds_itself = {"Gloo"};

  add("horovod").builds_itself = {"Gloo"};

  add("xgboost").shared_nccl_switch = "BUILD_WITH_SHARED_NCCL";

  Profile& lightgbm = add("lightgbm");
  lightgbm.shared_nccl_switch = "BUILD_WITH_SHARED_NCCL";
  lightgbm.switches = {{"NCCL", "USE_NCCL_LIB_PATH"}};  // or it deletes NCCL_LIBRARY

  Profile& ggml = add("ggml", "llama.cpp llama whisper.cpp");
  ggml.spellings = {{"IBVerbs", {"IBVERBS_LIB", "library"}}, {"IBVerbs", {"RDMA_LIB", "library"}}};
  ggml.verbs_switches = {"GGML_RPC_RDMA"};
  ggml.repairs = {{"ggml-rpc", "IBVerbs"}};

  add("mscclpp", "msccl++").verbs_switches = {"MSCCLPP_USE_IB"};

  Profile& brpc = add("brpc");
  brpc.spellings = {{"IBVerbs", {"RDMA_INCLUDE_PATH", "include"}},
                    {"IBVerbs", {"RDMA_LIB", "library"}}};
  brpc.verbs_switches = {"WITH_RDMA"};
  return profiles;
}

}  // namespace

const std::vector<Profile>& all_profiles() {
  static const std::vector<Profile> profiles = describe_profiles();
  return profiles;
}

Profile choose_profile(const Inputs& inputs) {
  const auto asked = inputs.given("ClusterDetect_PROFILE");
  const std::string name = lower(asked ? asked->value : inputs.variable("CMAKE_PROJECT_NAME"));
  Strings names = {"none"};
  for (const auto& profile : all_profiles()) {
    if (has(profile.project_names, name)) return profile;
    names.push_back(profile.name);
  }
  if (!asked || name == "none") return {};
  throw InputError(asked->describe() + " is no profile; there are " + join(names, ", "));
}

}  // namespace clusterdetect
