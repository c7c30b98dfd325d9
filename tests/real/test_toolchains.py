"""A real cross compiler, and conda's real compiler."""

import rigs
import script_test
from harness import SOURCE
from programs import VERBS, RealBuild


class Toolchains(RealBuild):
    def test_an_aarch64_cross_build_with_the_vendored_probe(self):
        target = rigs.debian("arm64", "libibverbs-dev", "libibverbs1", "libnl-3-200", "libnl-route-3-200", architecture="arm64")
        toolchain = self.write("toolchain.cmake", f"""
            set(CMAKE_SYSTEM_NAME Linux)
            set(CMAKE_SYSTEM_PROCESSOR aarch64)
            set(CMAKE_FIND_ROOT_PATH {target})
            set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
            set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
        """)
        self.write("source/main.cpp", VERBS)
        self.project(f"""
            add_subdirectory({SOURCE} vendored)
            include(ClusterDetect)
            find_package(IBVerbs REQUIRED)
            add_executable(app main.cpp)
            target_link_libraries(app PRIVATE IBVerbs::IBVerbs)
        """, languages="CXX", include=False)
        self.configure(CXX=rigs.require("aarch64-linux-gnu-g++"), CMAKE_TOOLCHAIN_FILE=toolchain)
        self.build()
        self.assert_says(self.run_command("readelf", "-hd", self.tree / "app").stdout, "AArch64", "libibverbs.so.1")
        self.assert_cache(MPI_C_COMPILER=None, IBVERBS_LIBRARIES=target / "usr/lib/aarch64-linux-gnu/libibverbs.so")

    def conda_compiler(self):
        prefix = rigs.conda("compiler", "gxx_linux-64", "rdma-core")
        return prefix, prefix / "bin/x86_64-conda-linux-gnu-c++"

    def test_a_conda_compiler_takes_nothing_from_usr(self):
        prefix, compiler = self.conda_compiler()
        environment = {**rigs.activated(prefix), "CXX": compiler}
        output = self.build_program(VERBS, "IBVerbs", "IBVerbs::IBVerbs", **environment)
        self.run_command(self.tree / "app")
        self.assert_says(output, "/usr has MPI, but is outside the compiler's sysroot")
        variables = self.report(**environment)["variables"]
        self.assert_cache(**variables, MPI_C_COMPILER=None, NCCL_LIBRARY=None)
        self.assertEqual([value for value in variables.values() if value.startswith("/usr")], [])

    def test_a_conda_compiler_with_the_systems_verbs_pinned_checks_its_glibc(self):
        _, compiler = self.conda_compiler()
        pin = "-DIBVERBS_LIBRARIES=/usr/lib/x86_64-linux-gnu/libibverbs.so"
        verbs = self.report(pin, CXX=compiler, status=None)["packages"]["ibverbs"]
        # Whether conda's sysroot is as new as Debian's glibc changes; the linker has the last word.
        self.write("main.cpp", VERBS)
        linked = self.run_command(compiler, "main.cpp", "-idirafter/usr/include", pin.split("=")[1], *verbs["link_libraries"], *verbs["link_options"], status=None)
        self.assertEqual(verbs["found"], linked.returncode == 0, (verbs, linked.text))
        if verbs["found"]:
            self.build_program(VERBS, "IBVerbs", "IBVerbs::IBVerbs", pin, CXX=compiler)
        else:
            self.assertEqual(verbs["reason"], "abi-mismatch")


if __name__ == "__main__":
    script_test.main()
