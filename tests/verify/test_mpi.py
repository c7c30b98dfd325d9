"""Real launchers against real libraries."""

import node_rigs
from verifying import VerifyTest


def open_mpi_4():
    return "/usr/bin/mpicc.openmpi", "/usr/bin/mpiexec.openmpi"


def mpich_4():
    return "/usr/bin/mpicc.mpich", "/usr/bin/mpiexec.mpich"


def open_mpi_5():
    return node_rigs.open_mpi_5() / "bin/mpicc", node_rigs.open_mpi_5() / "bin/mpiexec"


def mpich_5():
    return node_rigs.mpich_5() / "bin/mpicc", node_rigs.mpich_5() / "bin/mpiexec"


class Pairs(VerifyTest):
    def run_mpi(self, library, *options):
        return self.verify("--only", "mpi", f"-DMPI_C_COMPILER={library()[0]}", *options)["mpi.run"]

    def test_each_library_passes_with_its_own_launcher(self):
        for library in [open_mpi_4, mpich_4, open_mpi_5, mpich_5]:
            with self.subTest(library.__name__):
                self.assert_check(self.run_mpi(library, "--ranks", "3"), "pass", "size is 3",
                                  "send and receive", "broadcast", "SUM, MIN and MAX")

    def test_crossed_pairs_fail_with_their_cause_as_doctor_predicts(self):
        for launcher, library, cause in [(mpich_4, open_mpi_4, "singletons"),
                                         (open_mpi_5, open_mpi_4, "singletons"),
                                         (open_mpi_4, mpich_5, "the job aborted")]:
            with self.subTest(launcher=launcher.__name__, library=library.__name__):
                check = self.run_mpi(library, f"-DMPIEXEC_EXECUTABLE={launcher()[1]}")
                self.assert_check(check, "fail", cause, "does not go with")
                advised = self.scratch / check["fix"].removeprefix("start the job with ")
                self.assertTrue(advised.samefile(library()[1]), check["fix"])
                (self.bin / "mpiexec").symlink_to(launcher()[1])
                predicted = self.doctor("--only", "mpi.launcher", f"-DMPI_C_COMPILER={library()[0]}", live=True)
                self.assert_check(predicted["mpi.launcher"], "fail", "does not go with")
                (self.bin / "mpiexec").unlink()

    def test_the_same_vendors_launcher_serves_no_protocol_that_the_library_speaks(self):
        self.script("mpiexec.hydra", 'exec mpiexec.hydra $1 $2 env -u PMI_FD "$3" $4')
        check = self.run_mpi(mpich_4, "--launcher", self.bin / "mpiexec.hydra")
        self.assert_check(check, "fail", "singletons")

    def test_the_launcher_and_the_world_disagree_on_the_size(self):
        self.script("launch", 'exec mpiexec.openmpi $1 $2 env PMI_SIZE=5 "$3" $4')
        self.assert_check(self.run_mpi(open_mpi_4, "--launcher", "launch"), "fail", "PMI_SIZE=5")

    def test_a_rank_that_fails_says_why_and_ends_the_job(self):
        self.library("/wrong.so", """
            int PMPI_Comm_rank(int, int*), PMPI_Bcast(void*, int, int, int, int);
            int MPI_Bcast(int* value, int count, int type, int root, int world) {
              int rank, status = PMPI_Bcast(value, count, type, root, world);
              PMPI_Comm_rank(world, &rank);
              if (rank == 1) *value = 7;
              return status;
            }""")
        check = self.run_mpi(mpich_4, "--launcher", f"mpiexec.mpich -genv LD_PRELOAD {self.at('/wrong.so')}")
        self.assertTrue(check["findings"][0].startswith("rank 1: broadcast gave 7"), check)

    def test_a_launcher_that_hangs_or_starts_nothing(self):
        for body, words in [("exec sleep 600", "timed out"), ("exit 0", "without running")]:
            self.script("launch", body)
            self.assert_check(self.run_mpi(mpich_4, "--launcher", "launch", "--timeout", "1"), "fail", words)


if __name__ == "__main__":
    node_rigs.main_in_private_network(node_rigs.open_mpi_5, node_rigs.mpich_5)
