#pragma once

#include <optional>
#include <string>

#include "core/host/host.h"

namespace clusterdetect {

// What starts a job's processes. An MPI library can talk to only some of them.
enum class LauncherKind { kUnknown, kTorchrun, kOpenMpi4, kOpenMpi5, kHydra, kPals, kSrun, kFlux };

// How this process was started, as its environment tells.
struct Launch {
  LauncherKind kind = LauncherKind::kUnknown;
  std::string name;
  std::string rank_text;
  std::string size_text;  // empty where the launcher does not tell
  bool serves_pmix = false;
  bool serves_pmi = false;

  [[nodiscard]] std::optional<std::uint64_t> rank() const;
  [[nodiscard]] std::optional<std::uint64_t> size() const;
};

// Nothing outside a job. Launchers nest, and the innermost counts.
std::optional<Launch> read_launch(Host& host);

}  // namespace clusterdetect
