#pragma once

#include <optional>

#include "core/binary/loader.h"
#include "core/search/toolchain.h"

namespace clusterdetect {

// The C and C++ libraries as the compiler driver gives them to ld. A static link has archives of
// the same, for which these stand in.
class RuntimeLibraries {
 public:
  RuntimeLibraries(const Toolchain& toolchain, Loader& loader)
      : toolchain_(toolchain), loader_(loader) {}

  // By SONAME. Empty if the toolchain has none.
  const std::string& file(const std::string& soname);
  // What -l gives for a name such as "pthread".
  Strings linked_by(const std::string& name);
  // What every link has.
  const Strings& always_linked();

 private:
  const Toolchain& toolchain_;
  Loader& loader_;
  Variables files_;
  std::optional<Strings> always_linked_;
};

// True for a name such as "pthread", which goes on a link line as it is.
bool is_runtime_name(const std::string& name);

}  // namespace clusterdetect
