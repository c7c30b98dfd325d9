"""`detect loads` against `ldd -r`, and fixes that are typed as they are printed."""

import json
import os
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import rigs
import script_test
from harness import DETECT
from programs import NCCL, RealBuild

FROM_INTERPRETER = re.compile(r"_?Py|Perl_|PL_|luaL?_|napi_|rb_")


def elf_files(*patterns):
    for root, pattern in patterns:
        for path in sorted(Path(root).glob(pattern)):
            if path.is_file() and not path.is_symlink():
                with open(path, "rb") as file:
                    start = file.read(20)
                if start[:4] == b"\x7fELF" and start[16] in (2, 3) and start[18] == 62:
                    yield path


class Loads(RealBuild):
    def disagreement(self, path, **environment):
        """Gives what differs, and whether the file loads."""
        real = self.run_command("ldd", "-r", path, status=None, **environment).text
        if "not a dynamic executable" in real or "statically linked" in real:
            return "", True
        ours = self.detect("loads", "--json", path, status=None, **environment)
        report = json.loads(ours.stdout)
        files = {os.path.realpath(file) for file in re.findall(r"^\t(?:\S+ => )?(/\S+) \(0x", real, re.M) if "ld-linux" not in file}
        our_files = {os.path.realpath(one["path"]) for one in report["libraries"] if one["path"] and "ld-linux" not in one["path"]}
        # For an extension, `import torch` has opened this one first, which ldd cannot know.
        our_files -= {file for file in our_files - files if file.endswith("/libtorch_global_deps.so")}
        missing = set(re.findall(r"(\S+) => not found", real))
        symbols = {name for name in re.findall(r"undefined symbol: ([^,\s]+)", real) if not FROM_INTERPRETER.match(name)}
        loads = not (missing or symbols or re.search(r"version `.*' not found", real))
        theirs = files, missing, set() if missing else symbols, loads
        we = our_files, {one["name"] for one in report["libraries"] if not one["path"]}, {one["symbol"] for one in report["undefined"]}, ours.returncode == 0
        return "" if theirs == we else f"{path}: {[a ^ b for a, b in zip(theirs, we)]}", loads

    def assert_agrees(self, paths, **environment):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            results = list(pool.map(lambda path: self.disagreement(path, **environment), paths))
        self.assertEqual([difference[:400] for difference, _ in results if difference], [])
        print(f"{len(results)} files, of which {sum(not loads for _, loads in results)} do not load")
        return [loads for _, loads in results]

    def test_real_files(self):
        torch = rigs.torch_environment()
        paths = list(elf_files((torch, "lib/**/*.so*"), (torch, "bin/*"), ("/usr/lib/x86_64-linux-gnu", "openmpi/**/*.so*"),
                               ("/usr/lib/x86_64-linux-gnu", "lib[a-h]*.so*"), ("/usr/bin", "[g-m]*")))
        self.assertGreaterEqual(len(paths), 500)
        self.assertTrue({"libtorch_cpu.so", "libtorch_python.so"} <= {path.name for path in paths})
        self.assertTrue([path for path in paths if "mpi4py" in path.parts])
        self.assert_agrees(paths)

    def test_broken_pairings(self):
        pinned = rigs.conda_pinned
        for new, pattern, old, names in (
            (pinned("ucx=1.22.0"), "libuc*.so*", pinned("ucx=1.12.1"), ["libucs.so.0", "libucm.so.0"]),
            (pinned("rdma-core=65.0"), "lib[mer]*.so*", pinned("rdma-core=28.9"), ["libibverbs.so.1"]),
            (pinned("openmpi=4.1.6"), "libmpi*.so*", pinned("openmpi=3.1.4"), ["libopen-pal.so.40"]),
            (rigs.torch_environment(), "libtorch*.so", pinned("pytorch-cpu=2.7.1", "python=3.12", "setuptools"), ["libc10.so"]),
            (rigs.torch_environment(), "libc10.so", Path("/usr/lib/x86_64-linux-gnu/gcc"), ["../../libstdc++.so.6"]),
        ):
            with self.subTest(f"{new.name} with {names}"):
                preload = ":".join(os.path.normpath(old / "lib" / name) for name in names)
                self.assertIn(False, self.assert_agrees(list(elf_files((new / "lib", pattern))), LD_PRELOAD=preload))

    def test_the_fixes_of_loads_work_when_typed(self):
        new, old = rigs.conda_pinned("rdma-core=65.0"), rigs.conda_pinned("rdma-core=28.9")
        self.write("main.c", "#include <infiniband/verbs.h>\nint main(int n, char** v) { return n > 9 && ibv_import_device(n); }")
        for flags, environment in (([], {"LD_LIBRARY_PATH": old / "lib"}), ([f"-Wl,--disable-new-dtags,-rpath,{old}/lib"], {}),
                                   ([], {"LD_PRELOAD": old / "lib/libibverbs.so.1"})):
            with self.subTest(flags=flags, environment=environment):
                self.run_command("gcc", "main.c", f"-I{new}/include", new / "lib/libibverbs.so", f"-Wl,-rpath-link,{new}/lib", *flags)
                self.assertNotEqual(self.run_command("./a.out", status=None, **environment).returncode, 0)
                fixes = json.loads(self.detect("loads", "--json", "./a.out", status=1, CONDA_PREFIX=new, **environment).stdout)["fixes"]
                self.run_command("sh", "-ec", "\n".join([*fixes, "./a.out", f"{DETECT} loads ./a.out"]), **environment)

    def test_the_fix_for_missing_cuda_headers_works_when_typed(self):
        prefix = self.root / "env"
        rigs.create_conda_environment(prefix, "nccl=2.29.3", "cuda-cudart-dev")
        # With its sysroot, conda's compiler takes no toolkit of this machine.
        compiler = rigs.activated_compiler(rigs.conda_pinned("gxx_linux-64=14", "sysroot_linux-64=2.28"))["CXX"]
        self.environment.update(rigs.activated(prefix), CXX=compiler)
        command = self.report()["packages"]["nccl"]["fix"].split(", or ")[0].split()
        self.assertEqual(command[:2], ["conda", "install"])
        rigs.change_conda_environment(prefix, *command[1:])
        self.build_program(NCCL, "NCCL", "NCCL::nccl")
        self.run_command(self.tree / "app")

    def test_versions_of_mpis_that_export_none(self):
        for specification, version in (("mpich=4.3.2", "4.3.2"), ("mpich=5.0.2", "5.0.2"), ("mvapich=4.1", "4.1"), ("impi_rt=2021.17", "2021.17")):
            with self.subTest(specification):
                library = min(rigs.conda_pinned(specification).glob("lib/libmpi.so.*"))
                self.run_command("gcc", "-shared", "-xc", "/dev/null", "-xnone", "-Wl,--no-as-needed", library, f"-Wl,-rpath,{library.parent}", "-o", "user.so")
                self.assert_says(self.detect("loads", "user.so", status=None).stdout, f"MPI {version} ")

    def test_a_fortran_module_that_the_compiler_cannot_read_is_named(self):
        self.write("use.f90", "program p\nuse mpi\nend\n")
        self.project(languages="C Fortran")
        verdicts = set()
        for specification in ("mpich=4.3.2", "mpich=5.0.2", "openmpi=5.0.11"):
            prefix = rigs.conda_pinned(specification)
            shutil.rmtree(self.tree, ignore_errors=True)
            compiles = self.run_command(rigs.require("gfortran"), "-c", "use.f90", f"-I{prefix}/include", status=None).returncode == 0
            self.assertEqual("cannot read" in self.configure(**rigs.activated(prefix)), not compiles, specification)
            verdicts.add(compiles)
        self.assertEqual(verdicts, {True, False})


if __name__ == "__main__":
    script_test.main()
