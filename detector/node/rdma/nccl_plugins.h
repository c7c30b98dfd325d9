#pragma once

#include <string>
#include <vector>

#include "node/framework/gatherer.h"

namespace clusterdetect {

struct NcclPlugin {
  std::string file;     // the name that NCCL tries last
  std::string path;     // empty if the loader finds none
  std::string problem;  // why the file that was found cannot be loaded
  Strings missing;      // the libraries that it needs in vain
  std::string libfabric;

  [[nodiscard]] bool loads() const { return !path.empty() && problem.empty(); }
};

// The network plugins that NCCL tries, in its order. None if NCCL_NET_PLUGIN turns them off.
struct NcclPlugins {
  static constexpr const char* kSubject = "NCCL's network plugins";
  static NcclPlugins gather(Gatherer& gatherer);
  std::vector<NcclPlugin> all;

  // Null if none loads.
  [[nodiscard]] const NcclPlugin* first_that_loads() const;
};

constexpr const char* kLibfabricFile = "libfabric.so.1";

}  // namespace clusterdetect
