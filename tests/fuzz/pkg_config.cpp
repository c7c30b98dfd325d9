#include "core/search/pkg_config.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clusterdetect;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  parse_pkg_config(text, "/prefix/lib/pkgconfig");
  return 0;
}
