"""Small projects that know nothing of ClusterDetect, and programs that say which copy they got."""

import shutil
from pathlib import Path

from harness import DETECT, Scenario
from versioned import OnEachCMake

# Each prints the version of the header that it was compiled with, and of the library that it loaded.
NCCL_MAIN = """
#include <stdio.h>
#include <nccl.h>
int main(void) { int version; ncclGetVersion(&version); printf("%d %d", NCCL_MINOR, version / 100 % 100); }
"""
VERBS_MAIN = """
#include <stdio.h>
#include <infiniband/verbs.h>
int main(void) { printf("%d %d", VERBS_RELEASE, verbs_release()); }
"""
APP = "add_executable(app main.c)\n"
USES_RESULTS = APP + "target_include_directories(app PRIVATE ${INC})\ntarget_link_libraries(app ${LIB})\n"
FINDS_NCCL = "find_path(INC nccl.h)\nfind_library(LIB nccl)\n" + USES_RESULTS
FINDS_VERBS = "find_path(INC infiniband/verbs.h)\nfind_library(LIB ibverbs)\n" + USES_RESULTS


class Unedited(OnEachCMake):
    """The environment E has NCCL 2.29 and verbs 65. The machine has its real verbs and MPI."""

    def setUp(self):
        super().setUp()
        self.layout("""
            "E" = [{ install = "nccl", minor = 29 }, { install = "verbs", release = "65" }]
            "E/conda-meta/" = ""
        """)
        self.conda = self.root / "E"
        self.environment.update(CONDA_PREFIX=str(self.conda), PATH=f"{Path(self.cmake).parent}:/usr/bin:/bin")

    def configure_command(self, *arguments):
        return Scenario.configure_command(self, *arguments)

    def unedited(self, body, main=NCCL_MAIN, **options):
        self.write("source/main.c", main)
        self.project(body, **{"languages": "C", "include": False, **options})

    def plain(self, *arguments, **options):
        return self.run_command(*self.configure_command(*arguments), **options).text

    def wrapped(self, *arguments, own=(), **options):
        return self.run_command(DETECT, "run", *own, "--", *self.configure_command(*arguments), **options).text

    def output(self, program="app", **environment):
        """Builds and runs in a shell that has no environment active."""
        self.build(CONDA_PREFIX="")
        return self.run_command(next(self.tree.rglob(program)), CONDA_PREFIX="", **environment).stdout

    def start_afresh(self):
        shutil.rmtree(self.tree)

    def check(self, body, expected, *arguments, main=NCCL_MAIN, **environment):
        """The first configure and a repeated one both give a program that prints `expected`."""
        self.unedited(body, main)
        for _ in range(2):
            text = self.wrapped(*arguments, **environment)
            self.assertEqual(self.output(), expected, text)
        return text
