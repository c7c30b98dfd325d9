"""Real autotools and setuptools projects from Debian's sources, beside the system's older copies."""

import json
import os
import re
import shutil

import rigs
import script_test
from harness import Scenario

STEMS = r"lib(ibverbs|rdmacm|mlx5|efa|ibumad|ucp|uct|ucs|mpi)\.so"


class Projects(Scenario):
    def setUp(self):
        super().setUp()
        self.conda = rigs.conda_pinned("rdma-core=65.0", "openmpi=5.0.10", "ucx=1.20")
        self.environment.update(rigs.activated(self.conda), MAKEFLAGS=f"-j{os.cpu_count()}")

    def inside(self, *command, **options):
        return self.run_command(*command, cwd=self.source, **options)

    def unpack(self, package):
        shutil.copytree(rigs.debian_source(package), self.source, symlinks=True)

    def assert_one_install(self, binary, *packages):
        """By ldd, by the compiler's dependency files, and by audit."""
        loaded = re.findall(rf"{STEMS}\S* => (\S+)", self.run_command("ldd", binary).stdout)
        self.assertTrue(loaded)
        self.assertEqual([path for _, path in loaded if not path.startswith(str(self.conda))], [])
        read = {os.path.realpath(word) for file in self.source.rglob(".deps/*.P*o") for word in file.read_text().split()
                if re.search(r"/(verbs|mlx5dv|rdma_cma|ucp|mpi)\.h$", word) and word.startswith("/")}
        self.assertEqual([path for path in read if not path.startswith(str(self.conda))], [])
        audited = json.loads(self.detect("audit", "--json", self.source).stdout)["packages"]
        for package in packages:
            paths = {use["path"] for finding in audited[package] for stage in ("compiled", "linked", "loaded") for use in finding[stage]}
            self.assertEqual([path for path in paths if not path.startswith(str(self.conda))], [])
        return {name for name, _ in loaded}

    def test_perftest_with_mlx5_and_efa_in_a_plain_make(self):
        self.unpack("perftest")
        pci = rigs.debian("pci", "libpci-dev", "libpci3") / "usr"
        self.environment.update(CPATH=f"{pci}/include:{pci}/include/x86_64-linux-gnu", LIBRARY_PATH=pci / "lib/x86_64-linux-gnu")
        self.inside("autoreconf", "-fi")
        self.detect("run", "--", "./configure", "CFLAGS=-O0", cwd=self.source)
        self.inside("make", "ib_write_bw", CONDA_PREFIX="", PATH="/usr/bin")
        self.assertLessEqual({"mlx5", "efa", "rdmacm"}, self.assert_one_install(self.source / "ib_write_bw", "ibverbs", "rdmacm"))

    def test_qperf(self):
        self.unpack("qperf")
        self.inside("./autogen.sh")
        self.detect("run", "--", "sh", "-c", "./configure && make", cwd=self.source)
        self.assert_one_install(self.source / "src/qperf", "ibverbs", "rdmacm")

    def test_mpi4py(self):
        self.unpack("mpi4py")
        python = rigs.conda_pinned("python=3.12", "cython=3.0", "setuptools") / "bin/python"
        self.detect("run", "--", python, "setup.py", "-q", "build_ext", "--inplace", cwd=self.source, CFLAGS="-O0")
        self.assert_one_install(next(self.source.glob("src/mpi4py/MPI*.so")), "mpi")
        script = "import mpi4py; mpi4py.rc.initialize = False; from mpi4py import MPI; print(MPI.Get_library_version())"
        self.assertIn("v5.0.10", self.run_command(python, "-c", script, PYTHONPATH=self.source / "src").stdout)

    def test_a_torch_extension(self):
        python = rigs.torch_environment() / "bin/python"
        self.write("source/CMakeLists.txt", "# unused\n")
        self.write("source/ext.cpp", '#include <c10/util/Exception.h>\n#include <infiniband/verbs.h>\nextern "C" int count() { int n = 0; ibv_get_device_list(&n); TORCH_CHECK(n >= 0); return n; }')
        self.write("source/setup.py", "from setuptools import setup\nfrom torch.utils.cpp_extension import BuildExtension, CppExtension\n"
                                      "setup(name='ext', ext_modules=[CppExtension('ext', ['ext.cpp'], libraries=['ibverbs'])], cmdclass={'build_ext': BuildExtension})")
        self.environment.update(rigs.activated(python.parents[1]), IBVerbs_ROOT=self.conda, CXX="g++", CC="gcc")
        self.detect("run", "--", python, "setup.py", "-q", "build_ext", "--inplace", cwd=self.source)
        extension = next(self.source.glob("ext*.so"))
        audited = json.loads(self.detect("audit", "--json", self.source).stdout)["packages"]["ibverbs"]
        self.assertEqual({use["version"] for finding in audited for stage in ("compiled", "linked", "loaded") for use in finding[stage]}, {"65.0"})
        self.run_command(python, "-c", f"import torch, ctypes; ctypes.CDLL('{extension}').count()")


if __name__ == "__main__":
    script_test.main()
