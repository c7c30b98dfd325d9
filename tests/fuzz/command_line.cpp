#include "build/compiler/command_line.h"

#include <cstdint>

#include "build/compiler/journal.h"
#include "build/compiler/plan.h"
#include "build/makefile_text.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clusterdetect;
  // No @, which would name a file to read.
  const std::string text = replace_all({reinterpret_cast<const char*>(data), size}, "@", "");
  const CommandLine line(shell_words(text), "/absent", Caller::kDriver);
  (void)line.words();
  (void)line.include_path();
  parse_plan(text);
  parse_log(text);
  passes_ldflags_to_nvcc(split(text, "\n"));
  return 0;
}
