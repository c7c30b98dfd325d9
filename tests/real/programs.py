"""Small programs against the real libraries, and scenarios that build them."""

import shutil
import tempfile

import rigs
from harness import SOURCE, Scenario

VERBS = """
#include <infiniband/verbs.h>
int main() { return ibv_node_type_str(IBV_NODE_CA)[0] == 'I' ? 0 : 1; }
"""

MPI = """
#include <mpi.h>
#include <stdio.h>
int main() {
  int one = 1, sum = 0;
  MPI_Init(0, 0);
  MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("ranks: %d\\n", sum);
  return MPI_Finalize();
}
"""

NCCL = """
#include <nccl.h>
int main() { int version = 0; ncclGetVersion(&version); return version == NCCL_VERSION_CODE ? 0 : 1; }
"""


class RealBuild(Scenario):
    def build_program(self, source, package, target, *arguments, **environment):
        """Gives the output of the configure; the program is tree/app."""
        self.write("source/main.cpp", source)
        self.project(f"find_package({package} REQUIRED)\nadd_executable(app main.cpp)\n"
                     f"target_link_libraries(app PRIVATE {target})", languages="CXX")
        output = self.configure(*arguments, **environment)
        self.build(**environment)
        return output

    def loaded_by(self, program):
        return self.run_command("ldd", program).stdout


class MainJob(Scenario):
    """The allreduce example, with real Gloo in a conda environment that is merely active."""

    def setUp(self):
        super().setUp()
        shutil.copytree(SOURCE / "examples/allreduce", self.source)
        self.conda = rigs.conda_with_gloo()
        self.environment.update(rigs.activated(self.conda))

    def check_allreduce(self):
        self.run_command("cmake", "-S", self.source, "-B", self.tree)
        self.run_command("cmake", "--build", self.tree)
        meeting = tempfile.mkdtemp(dir=self.root)
        self.assert_says(self.run_command(self.tree / "allreduce", meeting).stdout, "sum: 42", "verbs devices:")
