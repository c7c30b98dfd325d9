#include <fmt/format.h>

#include "node/framework/reading.h"
#include "node/mpi/mpi_facts.h"
#include "node/verify/checks.h"

namespace clusterdetect {
namespace {

Variables launch_environment(Host& host, LauncherKind kind) {
  Variables environment;
  // A few ranks of our own program do no harm as root, or on fewer cores.
  for (const auto& [name, value] :
       Variables{{"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                 {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"},
                 {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                 {"PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"}}) {
    if (!host.env(name)) environment[name] = value;
  }
  if (kind == LauncherKind::kSrun) return environment;
  // Inside a job, mpiexec would go to other nodes, where the program is not, and the ranks would
  // read their number from the outer job's variables.
  for (const auto& name :
       split("SLURM_JOBID SLURM_JOB_ID SLURM_NODELIST SLURM_STEP_ID PBS_JOBID PBS_NODEFILE "
             "PBS_ENVIRONMENT LSB_JOBID LSB_MCPU_HOSTS PE_HOSTFILE PMI_RANK PMI_SIZE PMI_FD "
             "MPI_LOCALNRANKS MV2_COMM_WORLD_SIZE OMPI_COMM_WORLD_SIZE OMPI_UNIVERSE_SIZE "
             "PMIX_RANK PMIX_NAMESPACE",
             " ")) {
    environment[name] = "";
  }
  return environment;
}

// Puts what reading the files predicts beside what running showed.
void explain_failure(Verdict& verdict, const MpiSetup& mpi, const LauncherProgram& launcher,
                     bool has_singletons) {
  if (!has_singletons && mpi.mismatch(launcher.kind).empty()) return;
  std::string fix = mpi.advice();
  if (launcher.kind == LauncherKind::kSrun && mpi.needs_pmix()) {
    fix = "use srun --mpi=pmix if `srun --mpi=list` has it, or " + fix;
  } else if (launcher.path == mpi.matching_launcher) {
    fix =
        "this library does not speak its own launcher's protocol: try a PMIx launcher (srun "
        "--mpi=pmix), or install another build of it";
  }
  for (auto& finding : verdict.findings) finding.fix = fix;
  verdict.fail(fmt::format("{} does not go with {}{}", launcher.describe(), mpi.name(),
                           has_singletons ? "" : ", and the job aborted"),
               fix);
}

}  // namespace

Verdict verify_mpi(TestProject& project, Gatherer& gatherer, const MpiJob& job) {
  if (auto obstacle = project.why_cannot_run(gatherer, "MPI", "mpi")) return *obstacle;
  Host& host = gatherer.host();
  const auto& mpi = gatherer.get<MpiSetup>();
  Strings words = job.launcher;
  if (words.empty()) {
    if (!mpi.chosen_launcher)
      return skipped(mpi.name() + " has no launcher; name one with --launcher");
    if (mpi.chosen_launcher->kind == LauncherKind::kSrun && !host.env("SLURM_JOB_ID")) {
      return skipped("srun would queue a job; run this inside one, or give --launcher srun");
    }
    words = {mpi.chosen_launcher->path};
  }
  const auto launcher = identify_launcher(host, words[0], gatherer.get<Detection>().report);
  const std::string ranks = std::to_string(job.ranks);
  append(words, {"-n", ranks});
  const std::string who = fmt::format("`{}`", join(words, " "));
  append(words, {project.program("mpi"), ranks});

  Command command{words, gatherer.timeout()};
  command.grace = kLauncherGrace;
  command.environment = launch_environment(host, launcher.kind);
  const CommandResult finished = run_command(command);
  Verdict verdict = judge_program(who, finished);
  const bool has_singletons = contains(finished.output, "verify-singleton: ");
  if (verdict.status() == Status::kFail) explain_failure(verdict, mpi, launcher, has_singletons);
  return verdict.note(fmt::format("{} with {}", who, mpi.name()));
}

}  // namespace clusterdetect
