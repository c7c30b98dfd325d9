"""The stand-in with real Clang, gfortran, ccache, libtool and MPI wrappers."""

import rigs
import script_test
from harness import Scenario

PROGRAM = '#include <nccl.h>\n#include <stdio.h>\nint main(void) { int v; ncclGetVersion(&v); printf("%d %d", NCCL_MINOR, v / 100 % 100); }'


class Tools(Scenario):
    def setUp(self):
        super().setUp()
        self.layout('"A" = { install = "nccl", minor = 29 }\n"B" = { install = "nccl", minor = 30 }')
        self.environment["CONDA_PREFIX"] = self.root / "A"
        self.write("main.c", PROGRAM)

    def built_by(self, script, **environment):
        self.detect("run", "--", "sh", "-ec", script, **environment)
        return self.run_command("./app").stdout

    def test_clang_by_name_by_path_and_from_cc(self):
        clang = rigs.require("clang")
        self.assertEqual(self.built_by("clang -Werror $CPPFLAGS -c main.c; clang -Werror $LDFLAGS main.o -lnccl -o app"), "29 29")
        self.assertEqual(self.built_by(f"{clang} main.c -lnccl -o app"), "29 29")
        self.built_by('echo "$CC $CPPFLAGS $LDFLAGS -Werror main.c -lnccl -o app" > later', CC=f"{clang} -O1", CONDA_PREFIX=self.root / "B")
        self.run_command("sh", "later")
        self.assertEqual(self.run_command("./app").stdout, "30 30")

    def test_ccache_does_not_serve_another_environments_object(self):
        ccache = rigs.require("ccache")
        self.run_command("sh", "-c", "touch -d yesterday main.c */include/*")
        for compiler, path in (("ccache gcc", ""), (f"{ccache} gcc", ""), ("gcc", "/usr/lib/ccache:")):
            for name, expected in (("A", "29 29"), ("B", "30 30"), ("A", "29 29")):
                self.assertEqual(self.built_by(f"{compiler} -c main.c; {compiler} main.o -lnccl -o app", CONDA_PREFIX=self.root / name, PATH=f"{path}/usr/bin"), expected)
        self.assertRegex(self.run_command(ccache, "--print-stats").stdout, r"direct_cache_hit\t[1-9]")

    def test_a_libtool_library_in_a_plain_make(self):
        rigs.require("libtoolize")
        self.write("configure.ac", "AC_INIT([p],[1])\nAM_INIT_AUTOMAKE([foreign])\nLT_INIT\nAC_CHECK_LIB([nccl],[ncclGetVersion],[],[exit 1])\nAC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n")
        self.write("Makefile.am", "lib_LTLIBRARIES = libp.la\nlibp_la_SOURCES = main.c\nbin_PROGRAMS = app\napp_SOURCES =\napp_LDADD = libp.la\n")
        self.run_command("autoreconf", "-i")
        self.detect("run", "--", "./configure", f"--prefix={self.root}/out", "--disable-static")
        self.run_command("make", "install", CONDA_PREFIX="")
        self.assertNotIn(b"ClusterDetect", b"".join(path.read_bytes() for path in self.root.glob("out/*/*")))
        self.assertEqual(self.run_command("out/bin/app").stdout, "29 29")

    def test_each_mpi_wrapper_keeps_its_own_mpi(self):
        self.write("mpi.c", '#include <mpi.h>\n#include <stdio.h>\nint main(void) { char v[MPI_MAX_LIBRARY_VERSION_STRING]; int n; MPI_Get_library_version(v, &n); puts(v); }')
        conda = rigs.conda("openmpi", "openmpi")
        for wrapper, banner in (("mpicc", "Open MPI v5"), ("/usr/bin/mpicc.openmpi", "Open MPI v4"), ("mpicc.mpich", "MPICH")):
            self.assertIn(banner, self.built_by(f"{wrapper} -c mpi.c; {wrapper} mpi.o -o app", **rigs.activated(conda)))
        self.assertIn("Open MPI v5", self.built_by("cc mpi.c -lmpi -o app", **rigs.activated(conda)))

    def test_fortran_without_a_wrapper(self):
        self.write("main.f90", "program p\ninclude 'mpif.h'\nlogical f\ncall mpi_initialized(f, i)\nprint *, f\nend\n")
        conda = rigs.conda("openmpi", "openmpi")
        self.assertEqual(self.built_by(f"{rigs.require('gfortran').split('/')[-1]} main.f90 -lmpi_mpifh -lmpi -o app", **rigs.activated(conda)).strip(), "F")
        self.assertIn(str(conda), self.run_command("ldd", "app").stdout)

    def test_a_cross_compiler_gets_nothing_of_ours(self):
        script = f"{rigs.require('aarch64-linux-gnu-gcc').split('/')[-1]} -c main.c"
        self.assert_says(self.detect("run", "--", "sh", "-c", script, status=1).stderr, "nccl.h: No such file")


if __name__ == "__main__":
    script_test.main()
