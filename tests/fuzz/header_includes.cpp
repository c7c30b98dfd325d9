#include "core/binary/header_includes.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clusterdetect::parse_includes({reinterpret_cast<const char*>(data), size});
  return 0;
}
