#include "core/binary/header_macros.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clusterdetect;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  const Strings names = {"NCCL_MAJOR", "NCCL_MINOR"};
  version_from_macros(parse_macros(text, names), names);
  return 0;
}
