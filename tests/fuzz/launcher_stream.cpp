#include <cstdint>
#include <cstdlib>

#include "core/base/error.h"
#include "node/cluster/comparison_report.h"
#include "node/cluster/host_ranges.h"
#include "node/cluster/responses.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clusterdetect;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  StreamReader reader;
  reader.feed(text);
  // A fuzzer cannot guess checksums, so the input is also sent as a greeting and as a report.
  reader.feed(greeting_frames("fuzzed", text));
  for (const auto& frames : report_frames("fuzzed", text)) reader.feed(frames);
  if (size > 0 && reader.senders().at("fuzzed").report != text) std::abort();
  collect_responses(reader, {}, "");
  fold_hosts(split(text, "\n"));
  try {
    Comparer comparer;
    comparer.add(parse_node_report(text));
    comparison_text(comparer.finish(), false);
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
