#pragma once

#include <memory>
#include <string>

#include "core/host/host.h"
#include "core/policy/detect.h"

namespace clusterdetect {

// The options that every command takes.
struct CommonOptions {
  Strings definitions;
  Strings requirements;
  Strings packages;
  std::string profile;
  std::string root;
  std::string replay;
  std::string build_dir;
};

// The machine and the settings that the common options describe.
class Session {
 public:
  // Throws InputError.
  explicit Session(const CommonOptions& options);

  // Shared, so that a thread left behind in a blocked read never outlives it.
  [[nodiscard]] const std::shared_ptr<Host>& host() const { return host_; }
  // What -D, --require, --with and --profile said, as CMake variables.
  [[nodiscard]] const Variables& variables() const { return variables_; }
  // The same machine with other settings.
  [[nodiscard]] Session with_variables(Variables variables) const;
  // Detects the usual packages and `also`.
  [[nodiscard]] Report detect(Depth depth, const Strings& also = {}, const Scope& scope = {}) const;
  // Says so if a mount did not answer, or a replay was asked what its capture does not hold.
  void remark_on_gaps() const;

 private:
  std::shared_ptr<Host> host_;
  Variables variables_;
};

}  // namespace clusterdetect
