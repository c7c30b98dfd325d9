#include <cstdint>

#include "node/ascend/ascend_output.h"
#include "node/framework/wording.h"
#include "node/nvidia/nvidia_output.h"
#include "node/rdma/nccl_settings.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clusterdetect;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  parse_nvlink(text);
  parse_topology(text);
  parse_gpu_query(text);
  parse_npu_info(text);
  parse_cann_version(text);
  labelled_value(text, "link status");
  (void)NcclFilter(text).selects("mlx5_0", 1);
  printable(first_words(tail_of(text)));
  return 0;
}
