#include "core/base/error.h"
#include "core/configure/questions.h"
#include "report/capture_file.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clusterdetect;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    // Whatever facts a capture holds reach all of detection.
    Capture capture = parse_capture(text, "input");
    Host host(std::move(capture.facts));
    answer_question(host, Question::kInclude, capture.settings);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
