// Whether the launcher and the MPI library belong together, on PATH and inside a job.
#include <fmt/format.h>

#include "node/framework/reading.h"
#include "node/framework/registry.h"
#include "node/mpi/mpi_facts.h"

namespace clusterdetect {
namespace {

Verdict judge_launcher(const MpiSetup& mpi) {
  if (!mpi.install) return skipped("no MPI is installed for building");
  auto launchers = mpi.launchers_on_path;
  if (mpi.chosen_launcher) launchers.push_back(*mpi.chosen_launcher);
  Verdict verdict;
  Strings judged;
  for (const auto& launcher : launchers) {
    if (has(judged, launcher.real_path)) continue;
    judged.push_back(launcher.real_path);
    const std::string mismatch = mpi.mismatch(launcher.kind);
    const bool is_chosen =
        mpi.chosen_launcher && launcher.real_path == mpi.chosen_launcher->real_path;
    if (!mismatch.empty()) {
      verdict.fail(fmt::format("{} does not go with {} ({}): {}", launcher.describe(), mpi.name(),
                               mpi.install->library, mismatch),
                   mpi.advice());
    } else if (launcher.kind == LauncherKind::kUnknown && !is_chosen) {
      verdict.warn(
          fmt::format("cannot tell whether {} goes with {}", launcher.describe(), mpi.name()),
          mpi.advice());
    } else {
      verdict.pass(fmt::format("{} goes with {}", launcher.path, mpi.name()));
    }
  }
  if (!launchers.empty()) return verdict;
  if (mpi.has_srun) return skipped(mpi.name() + " has no mpiexec; run this check under srun");
  return verdict.warn(mpi.name() + " has no launcher", mpi.advice());
}

struct Job {
  static constexpr const char* kSubject = "the job's environment";
  static Job gather(Gatherer& gatherer) {
    Job job{read_launch(gatherer.host())};
    if (job.launch && job.launch->kind == LauncherKind::kSrun && !job.launch->serves_pmix &&
        gatherer.get<MpiSetup>().needs_pmix()) {
      const ToolRun listing = run_tool(gatherer, {"srun", "--mpi=list"});
      job.slurm_has_pmix =
          listing.finished.succeeded() && contains(listing.finished.output, "pmix");
    }
    return job;
  }
  std::optional<Launch> launch;
  bool slurm_has_pmix = false;
};

std::string without_pmix(const MpiSetup& mpi) {
  return fmt::format(
      "this step has no PMIx server, so with {} every process would be rank 0 of a world of its "
      "own",
      mpi.name());
}

void judge_srun(Verdict& verdict, const Job& job, const Launch& launch, const MpiSetup& mpi) {
  if (launch.serves_pmix || mpi.install.value_or(Install{}).vendor == "Cray MPICH") return;
  if (mpi.needs_pmix()) {
    verdict.fail(without_pmix(mpi),
                 job.slurm_has_pmix
                     ? "use srun --mpi=pmix"
                     : "start the job with mpirun, since Slurm lists no PMIx plugin");
  } else if (!launch.serves_pmi) {
    verdict.warn(
        fmt::format("this step offers neither PMI nor PMIx; {} starts only if it was built "
                    "with Slurm's own PMI library",
                    mpi.name()),
        "choose one with srun --mpi=..., or " + mpi.advice());
  }
}

Verdict judge_launch(const Job& job, const MpiSetup& mpi) {
  if (!job.launch) return skipped("not inside a job");
  const Launch& launch = *job.launch;
  const bool has_size = !launch.size_text.empty();
  const std::string text = fmt::format("started by {} as rank {}{}{}", launch.name,
                                       launch.rank_text, has_size ? " of " : "", launch.size_text);
  Verdict verdict;
  if (!launch.rank() || (has_size && launch.rank() >= launch.size())) {
    return verdict.fail(text + ", which cannot be", "unset the variables that another job left");
  }
  verdict.pass(text);
  if (launch.kind == LauncherKind::kTorchrun || launch.size() == 1U) return verdict;
  if (!mpi.install) {
    if (mpi.refusal.reason == Reason::kDisabled) return verdict.note("MPI is switched off");
    // Schedulers start jobs without MPI too, and compute nodes often have no headers.
    const bool may_work = launch.kind == LauncherKind::kSrun ||
                          launch.kind == LauncherKind::kFlux ||
                          mpi.refusal.reason == Reason::kRuntimeOnly;
    return verdict.add(
        may_work ? Status::kWarn : Status::kFail,
        "several processes were started, but no usable MPI was found: " + mpi.refusal.detail,
        mpi.refusal.fix);
  }
  if (launch.kind == LauncherKind::kSrun) judge_srun(verdict, job, launch, mpi);
  if (launch.kind == LauncherKind::kFlux && mpi.needs_pmix() && !launch.serves_pmix) {
    verdict.fail(without_pmix(mpi), "use flux run -o pmi=pmix, which needs the flux-pmix plugin");
  }
  const std::string mismatch = mpi.mismatch(launch.kind);
  if (mismatch.empty()) return verdict;
  return verdict.fail(fmt::format("{} does not go with {}: {}", launch.name, mpi.name(), mismatch),
                      mpi.advice());
}

}  // namespace

Checks mpi_checks() {
  return {
      make_check("mpi.launcher", "The MPI launcher and library belong together",
                 "start jobs with the mpiexec of the MPI that they were built with",
                 judge_launcher),
      make_check("mpi.launch", "Inside a job, the MPI library can talk to the launcher",
                 "install the MPI that this launcher belongs to, or use the library's own launcher",
                 judge_launch),
  };
}

}  // namespace clusterdetect
