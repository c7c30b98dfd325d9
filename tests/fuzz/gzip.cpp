#include "core/binary/gzip.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clusterdetect::gunzip_start({reinterpret_cast<const char*>(data), size}, 4096);
  return 0;
}
