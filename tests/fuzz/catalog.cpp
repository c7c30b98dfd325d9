#include "core/model/catalog.h"

#include "core/base/error.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clusterdetect;
  const std::string text(reinterpret_cast<const char*>(data), size);
  for (const char* path : {"some.package", "some.profile"}) {
    try {
      make_catalog({{path, text}});
    } catch (const InputError&) {
      continue;
    }
  }
  return 0;
}
