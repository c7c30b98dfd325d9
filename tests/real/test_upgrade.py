"""Build trees that release 0.1.0 made keep working when the install is replaced by this one."""

import shutil
import subprocess
import unittest

import rigs
import script_test
from harness import BUILD, SOURCE, Scenario

FIRST_RELEASE = "991856a"
MAIN = '#include <mpi.h>\n#include <nccl.h>\n#include <stdio.h>\nint main() { int v; ncclGetVersion(&v); printf("%d %d", NCCL_MINOR, v); }'
FINDS = "find_package(MPI REQUIRED)\nadd_executable(app main.c)\ntarget_link_libraries(app MPI::MPI_C)\n"
UNEDITED = FINDS + ("find_path(NCCL_INCLUDE_DIR nccl.h)\nfind_library(NCCL_LIBRARY nccl)\n"
                    "target_include_directories(app PRIVATE ${NCCL_INCLUDE_DIR})\ntarget_link_libraries(app ${NCCL_LIBRARY})")


def first_release():
    def make(prefix):
        source = prefix / "source"
        source.mkdir(parents=True)
        script = f"git -C '{SOURCE}' archive {FIRST_RELEASE} | tar -x && cmake --preset release -DCMAKE_BUILD_TYPE=None && " \
                 f"cmake --build --preset release && cmake --install build/release --prefix '{prefix}'"
        subprocess.run(["sh", "-ec", script], cwd=source, check=True, capture_output=True)
        shutil.rmtree(source)

    if subprocess.run(["git", "-C", SOURCE, "cat-file", "-e", FIRST_RELEASE]).returncode != 0:
        raise unittest.SkipTest("needs a clone with the project's history")
    return rigs.rig("first-release", make)


class Upgrade(Scenario):
    def setUp(self):
        super().setUp()
        self.layout('"E" = { install = "nccl", minor = 29 }\n"F" = { install = "nccl", minor = 30 }\n"mine" = { install = "verbs" }')
        self.prefix = self.root / "prefix"
        shutil.copytree(first_release(), self.prefix, symlinks=True)
        self.environment["PATH"] = f"{self.prefix}/bin:/usr/bin:/bin"
        self.write("source/main.c", MAIN)
        self.pin = self.root / "mine/lib/libibverbs.so"

    def check(self, *command):
        self.run_command(*command, f"-DIBVERBS_LIBRARIES={self.pin}", cwd=self.source, CONDA_PREFIX=self.root / "E")
        self.build()
        self.run_command("cmake", "--install", BUILD, "--prefix", self.prefix)
        self.ninja_reconfigures()
        self.assertEqual(self.run_command(self.tree / "app").stdout, "29 22905")
        self.run_command("cmake", self.tree, CONDA_PREFIX=self.root / "F")
        self.build()
        self.assertEqual(self.run_command(self.tree / "app").stdout, "30 23005")
        self.assert_cache(IBVERBS_LIBRARIES=self.pin, ClusterDetect__WATCHED=None)

    def test_with_the_include(self):
        self.project(FINDS + "find_package(NCCL REQUIRED)\ntarget_link_libraries(app NCCL::nccl)", languages="C")
        self.check(*self.configure_command())

    def test_with_run(self):
        self.project(UNEDITED, languages="C", include=False)
        self.check("detect", "run", "--", *self.configure_command())

    def test_with_run_and_a_cmake_that_is_called_by_its_path(self):
        self.project(UNEDITED, languages="C", include=False)
        self.check("detect", "run", "--", "env", shutil.which("cmake"), *self.configure_command()[1:])


if __name__ == "__main__":
    script_test.main()
