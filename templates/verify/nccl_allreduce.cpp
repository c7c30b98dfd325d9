// An allreduce over all visible GPUs. It calls the driver itself, so it links no CUDA runtime.
#include <dlfcn.h>
#include <nccl.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "say.h"

namespace {

constexpr std::size_t kCount = 1 << 18;
constexpr std::size_t kBytes = kCount * sizeof(int);

[[noreturn]] void end(const char* kind, const std::string& text) {
  say(kind, text);
  std::_Exit(std::string(kind) == "fail" ? 1 : 0);
}

struct Driver {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);

  template <class... Arguments>
  int attempt(const char* name, Arguments... arguments) const {
    void* function = dlsym(library, name);
    return function == nullptr ? -1
                               : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

  // "802 (CUDA_ERROR_SYSTEM_NOT_READY: system not yet initialized)"
  std::string describe(int status) const {
    const char* name = nullptr;
    const char* meaning = nullptr;
    attempt("cuGetErrorName", status, &name);
    attempt("cuGetErrorString", status, &meaning);
    const std::string number = std::to_string(status);
    return name == nullptr || meaning == nullptr ? number
                                                 : number + " (" + name + ": " + meaning + ")";
  }

  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const {
    const int status = attempt(name, arguments...);
    if (status == -1) end("fail", std::string("the driver's libcuda.so.1 has no ") + name);
    if (status != 0) end("fail", name + (" failed with CUDA error " + describe(status)));
  }
};

void check(ncclResult_t result, const std::string& call) {
  if (result != ncclSuccess) end("fail", call + " failed: " + ncclGetErrorString(result));
}

struct Gpu {
  void* context = nullptr;
  void* memory = nullptr;
};

int count_gpus(const Driver& driver) {
  constexpr int kStubLibrary = 34;
  constexpr int kNoDevice = 100;
  if (driver.library == nullptr) end("skip", "the driver's libcuda.so.1 does not load");
  const int status = driver.attempt("cuInit", 0U);
  if (status == kStubLibrary) end("skip", "the libcuda.so.1 that loads is a stub");
  int count = 0;
  if (status != kNoDevice) {
    driver.call("cuInit", 0U);
    driver.call("cuDeviceGetCount", &count);
  }
  if (count == 0) end("skip", "no GPU is visible to this process");
  return count;
}

Gpu fill_gpu(const Driver& driver, int index) {
  Gpu gpu;
  int device = 0;
  driver.call("cuDeviceGet", &device, index);
  driver.call("cuDevicePrimaryCtxRetain", &gpu.context, device);
  driver.call("cuCtxSetCurrent", gpu.context);
  driver.call("cuMemAlloc_v2", &gpu.memory, kBytes);
  driver.call("cuMemcpyHtoD_v2", gpu.memory, std::vector<int>(kCount, index + 1).data(), kBytes);
  return gpu;
}

}  // namespace

int main() {
  const Driver driver;
  const int count = count_gpus(driver);
  std::vector<Gpu> gpus;
  for (int index = 0; index < count; ++index) gpus.push_back(fill_gpu(driver, index));
  std::vector<ncclComm_t> ranks(gpus.size());
  check(ncclCommInitAll(ranks.data(), count, nullptr), "ncclCommInitAll");
  check(ncclGroupStart(), "ncclGroupStart");
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    check(
        ncclAllReduce(gpus[i].memory, gpus[i].memory, kCount, ncclInt, ncclSum, ranks[i], nullptr),
        "ncclAllReduce");
  }
  check(ncclGroupEnd(), "ncclGroupEnd");
  for (std::size_t i = 0; i < gpus.size(); ++i) {
    std::vector<int> sums(kCount);
    driver.call("cuCtxSetCurrent", gpus[i].context);
    driver.call("cuCtxSynchronize");
    driver.call("cuMemcpyDtoH_v2", sums.data(), gpus[i].memory, kBytes);
    if (sums != std::vector<int>(kCount, count * (count + 1) / 2)) {
      end("fail", "GPU " + std::to_string(i) + ": the sum is wrong");
    }
  }
  for (const auto& rank : ranks) ncclCommDestroy(rank);
  end("pass", "allreduce over " + std::to_string(count) + (count == 1 ? " GPU" : " GPUs"));
}
