#include <cstdint>

#include "node/amd/amd_facts.h"
#include "node/ascend/ascend_output.h"
#include "node/framework/wording.h"
#include "node/nvidia/gpu_query.h"
#include "node/nvidia/nvidia_output.h"
#include "node/nvidia/xid_log.h"
#include "node/rdma/nccl_settings.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clusterdetect;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  parse_nvlink(text);
  parse_topology(text);
  parse_gpu_query(text);
  parse_capabilities(text);
  parse_xids(xid_lines(text));
  parse_ras_counts(text);
  parse_bad_pages(text);
  parse_nccl_conf(text);
  parse_card_count(text);
  parse_npu_info(text);
  parse_cann_version(text);
  labelled_value(text, "link status");
  (void)NcclFilter(text).selects("mlx5_0", 1);
  printable(first_words(tail_of(text)));
  return 0;
}
