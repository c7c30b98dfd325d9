// Compares the version of the library that loads with the header's.
#ifdef WITH_RCCL
#include <rccl/rccl.h>
constexpr const char* kLibrary = "RCCL";
#else
#include <nccl.h>
constexpr const char* kLibrary = "NCCL";
#endif

#include <string>

#include "chosen.h"

namespace {

std::string dotted(int major, int minor, int patch) {
  return std::to_string(major) + "." + std::to_string(minor) + "." + std::to_string(patch);
}

}  // namespace

int main(int argc, char** argv) {
  int code = 0;
  if (ncclGetVersion(&code) != 0) {
    say("fail", "ncclGetVersion failed");
    return 1;
  }
  const int major_unit = code < 10000 ? 1000 : 10000;  // it grew with 2.9
  const std::string loaded = dotted(code / major_unit, code % major_unit / 100, code % 100);
  const std::string header = dotted(NCCL_MAJOR, NCCL_MINOR, NCCL_PATCH);
  const std::string file = file_of_symbol("ncclGetVersion");
  if (loaded != header) {
    say("fail", kLibrary + (" " + loaded) +
                    (file.empty() ? " is linked in" : " loads from " + file) +
                    ", but the header is " + header);
    return 1;
  }
  return judge_loaded(argc, argv, kLibrary, file, loaded, ", as the header says");
}
