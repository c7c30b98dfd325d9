#include "node/framework/launch.h"

#include <array>

#include "node/framework/reading.h"

namespace clusterdetect {
namespace {

struct LauncherSigns {
  LauncherKind kind;
  const char* name;
  const char* sign;  // a variable that only such a launch has
  const char* rank;
  const char* size;
};

using Kind = LauncherKind;
constexpr std::array kLaunchers = {
    LauncherSigns{Kind::kTorchrun, "torchrun", "TORCHELASTIC_RUN_ID", "RANK", "WORLD_SIZE"},
    LauncherSigns{Kind::kOpenMpi5, "Open MPI 5's mpiexec", "PRTE_LAUNCHED", "OMPI_COMM_WORLD_RANK",
                  "OMPI_COMM_WORLD_SIZE"},
    LauncherSigns{Kind::kOpenMpi4, "Open MPI's mpiexec", "OMPI_COMM_WORLD_RANK",
                  "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    LauncherSigns{Kind::kHydra, "MVAPICH2's launcher", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK",
                  "MV2_COMM_WORLD_SIZE"},
    LauncherSigns{Kind::kHydra, "Hydra (MPICH's mpiexec)", "MPI_LOCALNRANKS", "PMI_RANK",
                  "PMI_SIZE"},
    LauncherSigns{Kind::kPals, "Cray PALS", "PALS_RANKID", "PALS_RANKID", "PMI_SIZE"},
    // Flux serves PMI as Hydra does, and may run inside a step of srun.
    LauncherSigns{Kind::kFlux, "Flux", "FLUX_JOB_ID", "FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
    LauncherSigns{Kind::kFlux, "Flux", "FLUX_JOB_ID", "PMI_RANK", "PMI_SIZE"},
    // srun --mpi=pmi2 sets PMI_RANK too. A batch shell has SLURM_PROCID, and is no launch.
    LauncherSigns{Kind::kSrun, "srun", "PMI_JOBID", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
    LauncherSigns{Kind::kHydra, "Hydra (MPICH's mpiexec)", "PMI_RANK", "PMI_RANK", "PMI_SIZE"},
    LauncherSigns{Kind::kHydra, "Hydra (MPICH's mpiexec)", "MPI_LOCALNRANKS", "PMI_ID", "PMI_SIZE"},
    LauncherSigns{Kind::kSrun, "srun", "SLURM_STEP_NUM_TASKS", "SLURM_PROCID",
                  "SLURM_STEP_NUM_TASKS"},
};

}  // namespace

std::optional<std::uint64_t> Launch::rank() const {
  return whole_number(rank_text);
}

std::optional<std::uint64_t> Launch::size() const {
  return whole_number(size_text);
}

std::optional<Launch> read_launch(Host& host) {
  const auto is_set = [&](const char* name) { return !env_value(host, name).empty(); };
  for (const auto& row : kLaunchers) {
    if (!is_set(row.sign) || !is_set(row.rank)) continue;
    return Launch{row.kind,
                  row.name,
                  env_value(host, row.rank),
                  env_value(host, row.size),
                  is_set("PMIX_RANK") || is_set("PMIX_NAMESPACE"),
                  is_set("PMI_RANK") || is_set("PMI_FD")};
  }
  return {};
}

}  // namespace clusterdetect
