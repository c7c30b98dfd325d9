// Shows which HCCL loads. It calls nothing, since each call needs an NPU to itself.
#include <hccl/hccl.h>

#include <string>

#include "chosen.h"

int main(int argc, char** argv) {
  // Being volatile, it keeps the linker from dropping the library.
  auto* volatile function = &HcclGetRootInfo;
  return judge_loaded(argc, argv, "HCCL",
                      function == nullptr ? "" : file_of_symbol("HcclGetRootInfo"), "");
}
