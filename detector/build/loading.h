#pragma once

#include "core/binary/loader.h"
#include "core/policy/report.h"

namespace clusterdetect {

struct LoadedLibrary {
  Loaded loaded;
  std::string package;  // if it is one of ours
  std::string version;
};

struct Loading {
  std::string file;
  std::vector<LoadedLibrary> libraries;
  Strings errors;  // why it would not start, or would meet an older library than it was built with
};

// What the loader would do for a program or library. Throws InputError if the file is neither.
Loading predict_loading(Host& host, const Report& report, const std::string& typed);

}  // namespace clusterdetect
