#include "binary_questions.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0 || data[0] != '\177') return 0;
  ask_binary_questions(data, size);
  return 0;
}
