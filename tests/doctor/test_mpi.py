"""Made-up MPI installs. tests/verify has the real ones."""

import script_test
from node import NodeTest

OPEN_MPI_JOB = {"OMPI_COMM_WORLD_RANK": 1, "OMPI_COMM_WORLD_SIZE": 3, "PMIX_RANK": 1}
HYDRA_JOB = {"PMI_RANK": 1, "PMI_SIZE": 3, "MPI_LOCALNRANKS": 3}
BATCH_SHELL = {"SLURM_JOB_ID": 9, "SLURM_PROCID": 0, "SLURM_NTASKS": 4}
SLURM_STEP = {**BATCH_SHELL, "SLURM_STEP_NUM_TASKS": 4}


class Mpi(NodeTest):
    def install(self, prefix, header, launcher, *link_options):
        self.write(f"{prefix}/include/mpi.h", header)
        self.library(f"{prefix}/lib/libmpi.so", "int MPI_Init(void) { return 0; }", *link_options)
        self.write(f"{prefix}/bin/mpicc", "#!/bin/sh\n", 0o755)
        self.write(f"{prefix}/bin/{launcher}", "#!/bin/sh\n", 0o755)
        self.link(f"{prefix}/bin/mpiexec", f"{prefix}/bin/{launcher}")

    def open_mpi(self, major):
        parts = {"MAJOR": major, "MINOR": 0, "RELEASE": 3}
        header = "".join(f"#define OMPI_{part}_VERSION {value}\n" for part, value in parts.items())
        self.install(f"/ompi{major}", header, "orterun" if major == 4 else "prterun")

    def mpich(self, *link_options):
        self.install("/mpich", '#define MPICH_VERSION "4.2.0"\n', "mpiexec.hydra", *link_options)

    def test_every_pair_of_launcher_and_library(self):
        self.open_mpi(4)
        self.open_mpi(5)
        self.mpich()
        jobs = {"ompi4": OPEN_MPI_JOB, "ompi5": {**OPEN_MPI_JOB, "PRTE_LAUNCHED": 1}, "mpich": HYDRA_JOB}
        for launcher, job in jobs.items():
            for library in jobs:
                with self.subTest(launcher=launcher, library=library):
                    works = launcher == library or (launcher, library) == ("ompi4", "ompi5")
                    verdict = ["pass"] if works else ["fail", f"start the job with /{library}/bin/mpiexec"]
                    self.env = {"PATH": f"/{launcher}/bin", "MPI_HOME": f"/{library}", **job}
                    self.expect("mpi.launcher", *verdict)
                    self.expect("mpi.launch", *verdict, "rank 1 of 3")

    def test_mpich_built_for_pmix_beside_hydra(self):
        self.library("/mpich/lib/libpmix.so.2", "", "-Wl,-soname,libpmix.so.2")
        self.mpich("-Wl,--no-as-needed,-rpath,$ORIGIN", self.at("/mpich/lib/libpmix.so.2"))
        self.env = {"PATH": "/mpich/bin"}
        self.expect("mpi.launcher", "fail", "built for PMIx", "detect verify")
        self.env.update(SLURM_STEP, PMIX_RANK=0)
        self.expect("mpi.launch", "pass")

    def test_srun_without_pmix_fails_open_mpi_5(self):
        self.live = True
        self.open_mpi(5)
        self.env.update(BATCH_SHELL, MPI_HOME=self.root / "ompi5")
        self.expect("mpi.launch", "skip")
        self.env.update(SLURM_STEP)
        self.tool("srun", {"--mpi=list": "MPI plugin types are...\n\tnone\n\tpmi2\n"})
        self.expect("mpi.launch", "fail", "mpirun")
        self.tool("srun", {"--mpi=list": "MPI plugin types are...\n\tnone\n\tpmix\n"})
        self.expect("mpi.launch", "fail", "srun --mpi=pmix")
        self.env["PMIX_RANK"] = 0
        self.expect("mpi.launch", "pass", "srun as rank 0 of 4")

    def test_flux_is_not_hydra(self):
        self.open_mpi(4)
        self.open_mpi(5)
        self.env = {**SLURM_STEP, "FLUX_JOB_ID": "f2", "FLUX_TASK_RANK": 1, "FLUX_JOB_SIZE": 3, "PMI_FD": 9,
                    "PMI_RANK": 1, "PMI_SIZE": 3, "MPI_HOME": "/ompi4"}
        self.expect("mpi.launch", "pass", "Flux as rank 1 of 3")
        self.env["MPI_HOME"] = "/ompi5"
        self.expect("mpi.launch", "fail", "pmi=pmix")
        self.env["PMIX_RANK"] = 1
        self.expect("mpi.launch", "pass")

    def test_only_an_mpi_launch_needs_an_mpi(self):
        torchrun = {"TORCHELASTIC_RUN_ID": "none", "RANK": 5, "WORLD_SIZE": 16}
        for job, status, word in [
            ({}, "skip", "not inside"), ({"RANK": 1}, "skip", "not inside"),
            (HYDRA_JOB, "fail", "no usable MPI"), ({**SLURM_STEP, **OPEN_MPI_JOB}, "fail", "Open MPI"),
            ({"PMI_RANK": 0, "PMI_SIZE": 1}, "pass", "0 of 1"),
            ({"PMI_RANK": 3, "PMI_SIZE": 3}, "fail", "cannot be"),
            ({**SLURM_STEP, **OPEN_MPI_JOB, **torchrun}, "pass", "torchrun as rank 5 of 16"),
        ]:
            self.env = job
            self.expect("mpi.launch", status, word)


if __name__ == "__main__":
    script_test.main()
