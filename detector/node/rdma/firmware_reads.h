#pragma once

#include <chrono>
#include <string>

#include "core/host/machine.h"

namespace clusterdetect {

struct FirmwareReads {
  Strings texts;        // the first KiB of each file; empty for one that cannot be read
  std::string trouble;  // how the reading ended, if not well: "timed out and was stopped"
};

// On mlx5 each read of a port's state or counter is a firmware command that may block for a minute
// and cannot be interrupted. So a child process reads the files, and is left behind if it is stuck.
FirmwareReads read_from_firmware(const Machine& machine, const Strings& paths,
                                 std::chrono::milliseconds deadline);

// That child is `detect` itself, with this hidden option and then the paths.
constexpr const char* kPrintAttributesOption = "--print-attributes";
// What the child does: it prints each file, and a zero byte after it.
void print_attributes(const Strings& paths);

}  // namespace clusterdetect
