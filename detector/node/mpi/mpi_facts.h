#pragma once

#include <optional>
#include <string>
#include <vector>

#include "node/framework/gatherer.h"
#include "node/framework/launch.h"

namespace clusterdetect {

struct LauncherProgram {
  std::string path;
  std::string real_path;
  LauncherKind kind = LauncherKind::kUnknown;

  // "/usr/bin/mpiexec (Open MPI's, /usr/bin/orterun)"
  [[nodiscard]] std::string describe() const;
};

// By its own file and its neighbours, else by the install in `report` that holds it.
LauncherProgram identify_launcher(Host& host, const std::string& path, const Report& report);

// The chosen MPI, and the launchers that a user would meet.
struct MpiSetup {
  static constexpr const char* kSubject = "the MPI install";
  static MpiSetup gather(Gatherer& gatherer);

  std::optional<Install> install;
  Refusal refusal;  // why there is none
  bool links_pmix = false;
  std::optional<LauncherProgram> chosen_launcher;
  std::vector<LauncherProgram> launchers_on_path;
  std::string matching_launcher;  // empty if none is known to work
  bool has_srun = false;

  // "Open MPI 4.1.4"
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_open_mpi() const { return install && install->vendor == "Open MPI"; }
  [[nodiscard]] bool needs_pmix() const;
  // What goes wrong if such a launcher starts this library. Empty if nothing is known to.
  [[nodiscard]] std::string mismatch(LauncherKind kind) const;
  // How to start programs of this MPI.
  [[nodiscard]] std::string advice() const;
};

}  // namespace clusterdetect
