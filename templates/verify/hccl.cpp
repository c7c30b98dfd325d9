// Shows which HCCL loads. It calls nothing, since each call needs an NPU to itself.
#include <dlfcn.h>
#include <hccl/hccl.h>

#include <string>

#include "say.h"

int main() {
  // Being volatile, it keeps the linker from dropping the library.
  auto* volatile function = &HcclGetRootInfo;
  Dl_info place{};
  const bool is_shared =
      function != nullptr && dladdr(dlsym(RTLD_NEXT, "HcclGetRootInfo"), &place) != 0;
  say("pass", is_shared ? "HCCL loads from " + std::string(place.dli_fname) : "HCCL is linked in");
  return 0;
}
