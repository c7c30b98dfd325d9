"""Real installs against real toolchains. The compiler, the linker and the loader judge each verdict.

A cell is right if a copy that is found compiles, links and runs with the reported version, and if a
copy that is refused also fails by hand. CELLS in the environment selects cells by a regular expression.
"""

import os
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import rigs
import script_test
from harness import MODULES, Scenario

# Each program prints the version that its library tells, and the address of a function of it.
PROGRAM = """
#include <{header}>
#include <dlfcn.h>
#include <stdio.h>
int main() {{
  char version[16384] = "";
  {body}
  Dl_info place = {{}};
#ifndef ALL_STATIC
  dladdr(dlsym(RTLD_NEXT, "{symbol}"), &place);
#endif
  printf("%s\\n%.200s\\n", place.dli_fname ? place.dli_fname : "", version);
}}
"""


@dataclass
class Package:
    target: str
    header: str
    symbol: str
    libraries: str
    body: str


PACKAGES = {
    "IBVerbs": Package("IBVerbs::IBVerbs", "infiniband/verbs.h", "ibv_get_device_list", "-libverbs", "int n; ibv_get_device_list(&n);"),
    "RDMACM": Package("RDMACM::rdmacm", "rdma/rdma_cma.h", "rdma_create_id", "-lrdmacm -libverbs", "rdma_create_event_channel();"),
    "UCX": Package("UCX::ucp", "ucp/api/ucp.h", "ucp_get_version", "-lucp -luct -lucs -lucm",
                   'ucp_config_t* config; if (ucp_config_read(0, 0, &config) != UCS_OK) return 1; sprintf(version, "%s", ucp_get_version_string());'),
    "Libfabric": Package("Libfabric::fabric", "rdma/fabric.h", "fi_getinfo", "-lfabric",
                         'sprintf(version, "%d.%d", FI_MAJOR(fi_version()), FI_MINOR(fi_version()));'),
    "MPI": Package("ClusterDetect::MPI", "mpi.h", "MPI_Init", "-DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -lmpi",
                   "int n; MPI_Initialized(&n); MPI_Get_library_version(version, &n); if (n < 0) MPI_Barrier(MPI_COMM_WORLD);"),
    "NCCL": Package("NCCL::nccl", "nccl.h", "ncclGetVersion", "-lnccl",
                    'int n; ncclGetVersion(&n); int unit = n < 10000 ? 1000 : 10000; sprintf(version, "%d.%d.%d", n / unit, n % unit / 100, n % 100);'),
    "Gloo": Package("Gloo::gloo", "gloo/transport/tcp/device.h", "_ZN4gloo7ContextC1Eiii", "-lgloo -libverbs -pthread",
                    'gloo::transport::tcp::CreateDevice("127.0.0.1");'),
}


@dataclass
class Cell:
    name: str
    package: str
    prefix: Path
    environment: dict
    static: bool = False
    settings: list = field(default_factory=list)
    runner: list = field(default_factory=list)  # for a program that is not this machine's


def conda_installs():
    for packages, specifications in (
        (("IBVerbs", "RDMACM"), ["rdma-core=28.9", "rdma-core=53.0", "rdma-core=65.0"]),
        (("MPI",), ["openmpi=3.1.4", "openmpi=4.1.6", "openmpi=5.0.11", "mpich=3.4.3", "mpich=4.3.2", "mpich=5.0.2", "mvapich=4.1"]),
        (("UCX",), ["ucx=1.12.1", "ucx=1.22.0"]),
        (("Libfabric",), ["libfabric=1.15.2", "libfabric=2.6.0"]),
        (("NCCL",), ["nccl=2.7.8.1", "nccl=2.29.3", "nccl=2.29.3 cuda-cudart-dev", "nccl=2.29.3 cuda-cudart-dev cuda-crt"]),
    ):
        for specification in specifications:
            for package in packages:
                yield f"{package} of {specification}", package, rigs.conda_pinned(*specification.split())


def debian_tree(release, with_libc, architecture=None):
    renamed = "" if release in ("bullseye", "bookworm") else "t64"
    libraries = ["libibverbs1", f"librdmacm1{renamed}", "libfabric1", "libnl-route-3-200"]
    others = ["libibverbs-dev", "librdmacm-dev", "libfabric-dev", "libnl-3-dev", "libnl-route-3-dev"]
    if release != "bullseye":
        libraries, others = [*libraries, "libucx0"], [*others, "libucx-dev"]
    if release == "sid" and with_libc:
        libraries, others = [*libraries, "libopenmpi40"], [*others, "libopenmpi-dev", "openmpi-bin", "openmpi-common"]
    name = f"tree-{release}-{architecture or 'native'}{'-libc' if with_libc else ''}"
    return rigs.debian_tree(name, libraries, others, with_libc=with_libc, release=release, architecture=architecture)


def packages_in(tree):
    return [name for name, package in PACKAGES.items() if name != "MPI" and (tree / "usr/include" / package.header).exists()]


def toolchains():
    """Name, variables, and the prefix that its flags name."""
    yield "gcc", {"CXX": "g++"}, None
    yield "clang", {"CXX": rigs.require("clang++")}, None
    for compiler, sysroot in (("13", "2.17"), ("14", "2.28")):
        prefix = rigs.conda_pinned(f"gxx_linux-64={compiler}", f"sysroot_linux-64={sysroot}")
        yield f"conda's gcc with glibc {sysroot}", rigs.activated_compiler(prefix), prefix
    yield "conda's gcc with glibc 2.28 and no flags", {"CXX": rigs.activated_compiler(prefix)["CXX"]}, None


def all_cells():
    unpacked = [(release, debian_tree(release, False)) for release in ("bullseye", "trixie")]
    for toolchain, variables, own_prefix in toolchains():
        for name, package, prefix in conda_installs():
            # As if the compiler were in the same environment.
            flags = {key: value.replace(str(own_prefix), str(prefix)) for key, value in variables.items() if key.endswith("FLAGS")}
            yield Cell(f"{name}, {toolchain}", package, prefix, {**rigs.activated(prefix), **variables, **flags})
        for release, tree in unpacked:
            for package in packages_in(tree):
                yield Cell(f"{package} of {release}, {toolchain}", package, tree / "usr", variables)
        yield Cell(f"static Gloo of system g++, {toolchain}", "Gloo", rigs.static_gloo(), variables, static=True)
    for release, prefix in [("bookworm", Path("/usr")), *((release, tree / "usr") for release, tree in unpacked)]:
        for package in ("IBVerbs", "RDMACM", "UCX"):
            if (prefix / "include" / PACKAGES[package].header).exists():
                yield Cell(f"static {package} of {release}, gcc", package, prefix, {"CXX": "g++"}, static=True)
                yield Cell(f"{package} of {release}, gcc -static", package, prefix, {"CXX": "g++", "CXXFLAGS": "-DALL_STATIC", "LDFLAGS": "-static"})
    for release, architecture, compiler in (("sid", None, "g++"), ("bookworm", "arm64", "aarch64-linux-gnu-g++"), ("trixie", "arm64", "aarch64-linux-gnu-g++")):
        tree = debian_tree(release, True, architecture)
        libraries = next(tree.glob("usr/lib/*-linux-gnu"))
        runner = [*([rigs.require("qemu-aarch64")] if architecture else []), next(libraries.glob("ld-linux*")), "--library-path", libraries]
        # Debian's cross compiler would take its own glibc before the sysroot's.
        variables = {"CXX": rigs.require(compiler), "CXXFLAGS": f"--sysroot={tree}", "LDFLAGS": f"-B{libraries} -Wl,-rpath-link,{libraries}"}
        for package in packages_in(tree) + ([] if architecture else ["MPI"]):
            settings = [f"-DMPI_C_COMPILER={tree}/usr/bin/mpicc.openmpi"] if package == "MPI" else []
            yield Cell(f"{package} of {release} as the sysroot, {compiler}", package, tree / "usr", variables, settings=settings, runner=runner)
    newer, older = rigs.conda_pinned("rdma-core=65.0"), rigs.conda_pinned("rdma-core=53.0")
    for toolchain, variables, own_prefix in toolchains():
        flags = variables.get("LDFLAGS", f"-Wl,-rpath,{older}/lib").replace(str(own_prefix), str(older))
        yield Cell(f"IBVerbs outside the environment, {toolchain}", "IBVerbs", newer, {**rigs.activated(older), **variables, "LDFLAGS": flags})


class Matrix(Scenario):
    def attempt(self, *command, **environment):
        done = self.run_command(*command, status=None, **environment)
        return done.returncode == 0, done

    def why_not_running(self, cell, program, version):
        ran, done = self.attempt(*cell.runner, program, LD_BIND_NOW=1)
        if not ran:
            return f"does not run: {done.text[-600:]}"
        file, told = done.stdout.split("\n", 1)
        if file and not Path(file).resolve().is_relative_to(cell.prefix.resolve()):
            return f"loads {file}"
        told = re.search(r"\d+(\.\d+)+", told)
        if told and version and not f"{version}.".startswith(f"{told[0]}.") and not told[0].startswith(f"{version}."):
            return f"is version {told[0]}, not {version}"
        return ""

    def works_by_hand(self, cell, work):
        if not (cell.prefix / "include" / PACKAGES[cell.package].header).exists() and not cell.runner:
            return False  # the system's header would stand in
        libraries = [*cell.prefix.glob("lib/*-linux-gnu"), cell.prefix / "lib"]
        includes = [path for path in (cell.prefix / "include", cell.prefix / "targets/x86_64-linux/include") if path != Path("/usr/include")]
        names = PACKAGES[cell.package].libraries.split()
        if cell.static:
            names = ["-Wl,-Bstatic", names[0], "-Wl,-Bdynamic", *names[1:], "-lnl-route-3", "-lnl-3"]
        flags = shlex.split(f"{cell.environment.get('CXXFLAGS', '')} {cell.environment.get('LDFLAGS', '')}")
        linked, _ = self.attempt(cell.environment["CXX"], *(f"-I{path}" for path in includes),
                                 *(word for path in libraries for word in (f"-L{path}", f"-Wl,-rpath,{path}")),
                                 *flags, work / "main.cpp", *names, "-ldl", "-o", work / "by-hand", **cell.environment)
        return linked and not self.why_not_running(cell, work / "by-hand", "")

    def judge(self, number, cell):
        """The verdict, and what is wrong with it."""
        package, work = PACKAGES[cell.package], self.root / str(number)
        self.write(work / "main.cpp", PROGRAM.format(**vars(package)))
        wanted = f"{cell.package}:static" if cell.static else cell.package
        self.write(work / "CMakeLists.txt", f"""
            cmake_minimum_required(VERSION 3.21)
            project(cell CXX)
            set(ClusterDetect_PACKAGES {wanted})
            find_package(ClusterDetect REQUIRED)
            include(ClusterDetect)
            if(ClusterDetect_{cell.package}_FOUND)
              if(NOT TARGET {package.target})
                find_package({cell.package} REQUIRED)
              endif()
              get_target_property(library {package.target} IMPORTED_LOCATION)
              file(WRITE ${{CMAKE_BINARY_DIR}}/answer "${{library}}\\n${{ClusterDetect_{cell.package}_VERSION}}")
              add_executable(app main.cpp)
              target_link_libraries(app {package.target} dl)
            endif()
        """)
        roots = [f"-D{name}_ROOT={cell.prefix}" for name in {cell.package, *(["IBVerbs"] if cell.package == "RDMACM" else [])}]
        configured, log = self.attempt("cmake", "-S", work, "-B", work / "b", "-GNinja", f"-DClusterDetect_DIR={MODULES}", *roots, *cell.settings, **cell.environment)
        if not configured:
            return "error", log.text[-1500:]
        library, version = (work / "b/answer").read_text().split("\n") if (work / "b/answer").exists() else ("", "")
        if not library.startswith(f"{cell.prefix}/") or (cell.static and not library.endswith(".a")):
            return "refused", f"but it works by hand:\n{log.text[-1500:]}" if self.works_by_hand(cell, work) else ""
        built, done = self.attempt("ninja", "-C", work / "b")
        return "found", self.why_not_running(cell, work / "b/app", version) if built else f"does not build: {done.text[-1500:]}"

    def test_no_cell_is_wrong(self):
        cells = [cell for cell in all_cells() if re.search(os.environ.get("CELLS", ""), cell.name)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            verdicts = list(pool.map(self.judge, range(len(cells)), cells))
        for cell, (verdict, fault) in zip(cells, verdicts):
            print(f"{verdict:8} {cell.name}")
            with self.subTest(cell.name):
                self.assertTrue(not fault, f"{verdict}: {fault}")
        found = sum(verdict == "found" for verdict, _ in verdicts)
        print(f"{len(cells)} cells: {found} found, {len(cells) - found} refused")
        if "CELLS" not in os.environ:
            self.assertGreaterEqual(len(cells), 150)
            self.assertGreater(found, len(cells) / 2)


if __name__ == "__main__":
    script_test.main()
