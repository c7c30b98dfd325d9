"""Times detection beside its yardsticks, in turns within one run. Prints Markdown tables.

Usage: detection.py BUILD_TREE [SECTION...]   Sections: configure profile command loads builds projects audit vendored scale
Verbs and MPI are the machine's own. Gloo and NCCL are too if CMAKE_PREFIX_PATH leads to both;
otherwise small ones are compiled. LARGE_LIBRARY names further files for `loads`, and each line of
REAL_PROJECTS the sources of a CMake project with its arguments.
"""

import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

Words = list[str | Path]
PROJECT = Path(__file__).resolve().parent / "project"
NCCL_HEADER = '#define NCCL_MAJOR 2\n#define NCCL_MINOR 21\n#define NCCL_PATCH 5\nextern "C" int ncclGetVersion(int*);\n'
NCCL_SOURCE = 'const char* banner() { return "NCCL version 2.21.5"; } int ncclGetVersion(int* v) { return *v = 0; }'


def run(command: Words, text: str = "", **environment: str) -> str:
    done = subprocess.run(command, input=text, env={**os.environ, **environment}, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{command}\n{done.stdout}{done.stderr}")
    return done.stdout + done.stderr


def timer(command: Words, **environment: str) -> Callable[[], float]:
    """Milliseconds from spawn to exit, with as little of Python in between as can be."""
    words = [shutil.which(str(command[0])) or "", *map(str, command[1:])]
    variables = {**os.environ, **environment}
    quiet = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_WRONLY, 0) for number in (1, 2)]

    def once() -> float:
        start = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(words[0], words, variables, file_actions=quiet), 0)
        if status != 0:
            raise SystemExit(f"{command} failed")
        return (time.perf_counter() - start) * 1000

    return once


def in_turns(timers: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    samples = [{name: once() for name, once in timers.items()} for _ in range(rounds)]
    return {name: median(sample[name] for sample in samples) for name in timers}


def table(*rows: list[str]) -> None:
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    print(lines[0], "|" + "---|" * len(rows[0]), *lines[1:], "", sep="\n", flush=True)


def make_install(prefix: Path, members: int = 1, megabytes: int = 0) -> str:
    """A Gloo archive and an NCCL, of any size."""
    (prefix / "include/gloo/common").mkdir(parents=True)
    (prefix / "lib").mkdir()
    (prefix / "include/gloo/common/common.h").touch()
    (prefix / "include/gloo/config.h").write_text("#define GLOO_HAVE_TRANSPORT_TCP 1\n")
    (prefix / "include/nccl.h").write_text(NCCL_HEADER)
    bulk = f'asm(".section .nv_fatbin, \\"a\\"\\n.fill {megabytes}000000, 1, 1\\n.text");' if megabytes else ""
    run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", prefix / "lib/libnccl.so"], NCCL_SOURCE + bulk)
    member = prefix / "member.o"
    run(["c++", "-c", "-fPIC", "-xc++", "-", "-o", member], "namespace gloo { int n; int f() { return n; } }")
    run(["ar", "qcs", prefix / "lib/libgloo.a", *[member] * members])
    return str(prefix)


class Bench:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.detect = build / "bin/detect"
        self.scratch = scratch
        self.modules = build / "share/cmake/ClusterDetect"
        # The stock lookups must find them too.
        if len(re.findall(r"(Gloo|NCCL) .*\(CMAKE_PREFIX_PATH\)", run([self.detect]))) < 2:
            os.environ["CMAKE_PREFIX_PATH"] = make_install(scratch / "small")
        print(f"```\n{run([self.detect])}```\n")

    def configure_command(self, route: str) -> Words:
        return ["cmake", "-S", PROJECT, "-B", self.scratch / "tree", f"-DROUTE={route}", f"-DMODULES={self.modules}"]

    def fresh_tree(self) -> None:
        """A tree that knows its compilers and nothing else."""
        tree, blank = self.scratch / "tree", self.scratch / "blank"
        if not blank.exists():
            run(self.configure_command("none"))
            tree.rename(blank)
        shutil.rmtree(tree, ignore_errors=True)
        shutil.copytree(blank, tree)

    def first_and_repeat(self, route: str, **environment: str) -> list[float]:
        self.fresh_tree()
        outputs = [run(self.configure_command(route), **environment) for _ in range(2)]
        return [int(re.findall(r"elapsed (\d+)", output)[0]) / 1000 for output in outputs]

    def configure(self) -> None:
        names = {
            "floor": "the floor",
            "include": "`include(ClusterDetect)`",
            "targets": "ClusterDetect, to four targets",
            "tuned": "stock, tuned",
            "usual": "stock, usual",
        }
        rounds = [{route: self.first_and_repeat(route) for route in names} for _ in range(9)]
        times = {route: [median(one[route][i] for one in rounds) for i in (0, 1)] for route in names}
        rows = [[label, *(f"{ms:.1f} ms" for ms in times[route])] for route, label in names.items()]
        for label, above, below in (("include / floor", "include", "floor"), ("tuned / ours", "tuned", "targets"), ("usual / ours", "usual", "targets")):
            rows.append([f"**{label}**", *(f"{a / b:.1f}x" for a, b in zip(times[above], times[below]))])
        table(["In a configure", "first", "repeat"], *rows)

    def profile(self) -> None:
        """What the include would cost if the probe were free, and where the probe's own time goes."""
        probe = "libexec/ClusterDetect/probe"
        real, idle = self.detect.parents[1], self.scratch / "idle-probe"
        shutil.copytree(real / "share", idle / "share")
        (idle / probe).parent.mkdir(parents=True)
        self.first_and_repeat("include")
        request = shutil.copy(self.scratch / "tree/CMakeFiles/ClusterDetect/request", idle)
        reply = ",".join(map(str, run([real / probe, "include", request]).encode()))
        run(["cc", "-static", "-xc", "-", "-o", idle / probe],
            f"#include <unistd.h>\nchar reply[] = {{{reply}}};\nint main(void) {{ return write(1, reply, sizeof reply) < 0; }}")

        def configure(route: str, prefix: Path) -> Callable[[], float]:
            def once() -> float:
                self.modules = prefix / "share/cmake/ClusterDetect"
                return self.first_and_repeat(route)[1]

            return once

        times = in_turns({"the floor": configure("floor", real),
                          "the include, with a probe that only prints a recorded reply": configure("include", idle),
                          "the include": configure("include", real)}, 21)
        runs, before = 2000, resource.getrusage(resource.RUSAGE_CHILDREN)
        in_turns({"": timer([real / probe, "include", request])}, runs)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times["the probe's time in the kernel"] = (after.ru_stime - before.ru_stime) * 1000 / runs
        times["the probe's time in its own code"] = (after.ru_utime - before.ru_utime) * 1000 / runs
        table(["In a repeat configure", "time", "against the floor"],
              *([label, f"{ms:.1f} ms", f"{ms / times['the floor']:.1f}x"] for label, ms in times.items()))

    def vendored(self) -> None:
        shared = str(self.scratch / "probe-cache")
        cold = median(self.first_and_repeat("vendored")[0] for _ in range(5))
        self.first_and_repeat("vendored", ClusterDetect_PROBE_CACHE=shared)
        rounds = [self.first_and_repeat("vendored", ClusterDetect_PROBE_CACHE=shared) + self.first_and_repeat("include") for _ in range(7)]
        warm = [f"{median(column):.1f} ms" for column in zip(*rounds)]
        table(["Vendored", "first", "repeat"], ["no probe yet", f"{cold / 1000:.1f} s", warm[1]],
              ["warm probe cache", *warm[:2]], ["installed, for comparison", *warm[2:]])

    def commands(self, **environment: str) -> dict[str, Callable[[], float]]:
        capture = self.scratch / "capture.json"
        run([self.detect, "capture", capture], **environment)
        arguments: dict[str, Words] = {
            "--cmake": ["--cmake"],
            "--json": ["--json"],
            "explain": ["explain", "nccl"],
            "loads": ["loads", shutil.which("cmake") or ""],
            "capture": ["capture", capture],
            "--replay": ["--replay", capture],
            "emit": ["emit", self.scratch / "emitted"],
            "run": ["run", "--state-dir", self.scratch / "state", "--", "/bin/true"],
        }
        return {name: timer([self.detect, *words], **environment) for name, words in arguments.items()}

    def command(self) -> None:
        timers = {
            "pkg-config": timer(["pkg-config", "--cflags", "--libs", "libibverbs"]),
            "--cmake": timer([self.detect, "--cmake"]),
            "--cmake, with CXX set": timer([self.detect, "--cmake"], CXX="c++"),
        }
        times = in_turns(timers, 200)
        kilobytes = int(run(["/usr/bin/time", "-f%M", self.detect, "--cmake"]).split()[-1])
        rows = [[f"`{name}`", f"{ms:.2f} ms", f"{ms / times['pkg-config']:.1f}x"] for name, ms in times.items()]
        table(["Command", "time", "against pkg-config"], *rows, ["peak memory of `--cmake`", f"{kilobytes / 1024:.1f} MB", ""])

    def loads(self) -> None:
        files = [shutil.which("ls") or "", shutil.which("cmake") or "", *filter(None, os.environ.get("LARGE_LIBRARY", "").split(":"))]
        rows = []
        for file in files:
            times = in_turns({"ours": timer([self.detect, "loads", file]), "ldd": timer(["ldd", "-r", file])}, 50)
            rows.append([f"`{Path(file).name}`", f"{times['ours']:.1f} ms", f"{times['ldd']:.1f} ms", f"{times['ldd'] / times['ours']:.1f}x"])
        table(["File", "`detect loads`", "`ldd -r`", "faster by"], *rows)

    def builds(self) -> None:
        """The stand-in before a compiler that does nothing, so that only its own time is seen."""
        idle = self.scratch / "idle"
        idle.mkdir()
        shutil.copy(shutil.which("true") or "", idle / "cc")
        path = run([self.detect, "run", "--state-dir", self.scratch / "state", "--", "printenv", "PATH"], PATH=f"{idle}:{os.environ['PATH']}").strip()
        stand_in = next(Path(directory) / "cc" for directory in path.split(":") if (Path(directory) / "cc").is_symlink())
        (self.scratch / "main.c").write_text("int main(void) { return 0; }")
        includes = [f"-I{self.scratch}/include{number}" for number in range(20)]
        rows = []
        for name, words in (("a compile with 20 `-I`", [*includes, "-c", "main.c"]), ("a link with `-lnccl`", ["main.o", "-lnccl", "-lm"])):
            times = in_turns({"plain": timer([idle / "cc", *words], PATH=path), "ours": timer([stand_in, *words], PATH=path)}, 500)
            rows.append([name, f"{times['ours'] - times['plain']:.2f} ms"])
        table(["Compiler call", "the stand-in adds"], *rows)

    def projects(self) -> None:
        foreign = self.scratch / "foreign"
        foreign.mkdir()
        (foreign / "CMakeLists.txt").write_text("cmake_minimum_required(VERSION 3.21)\nproject(foreign C)\nforeach(i RANGE 999)\n"
                                                "find_path(P${i} stdio.h)\nfind_library(L${i} m)\nendforeach()\n")
        wrapper: Words = [self.detect, "run", "--state-dir", self.scratch / "state", "--"]
        ways: dict[str, Words] = {"plain": [], "ours": wrapper}

        def both_ways(command: Words, rounds: int) -> dict[str, float]:
            """Each way has a tree of its own, which stands for {tree} in the command."""
            return in_turns({name: timer([*words, *(str(word).replace("{tree}", name) for word in command)]) for name, words in ways.items()}, rounds)

        work = {"2,000 lookups that are not ours, repeat configure": both_ways(["cmake", "-S", foreign, "-B", foreign / "{tree}"], 15)}
        for real in os.environ.get("REAL_PROJECTS", "").splitlines():
            # Timed apart, since a build varies by more than the whole configure costs.
            configure = both_ways(["sh", "-c", "rm -rf {tree} && cmake -GNinja -B {tree} -S " + real], 21)
            build = both_ways(["sh", "-c", "ninja -C {tree} -t clean && ninja -C {tree}"], 11)
            source = real.split()[0]
            work |= {f"{source}: configure": configure, f"{source}: build": build, f"{source}: both": {way: configure[way] + build[way] for way in ways}}
        rows = [[label, f"{ms['plain']:.0f} ms", f"{ms['ours']:.0f} ms", f"{ms['ours'] / ms['plain']:.2f}x"] for label, ms in work.items()]
        table(["Work", "plain", "under `detect run`", "ratio"], *rows)

    def audit(self) -> None:
        rows = []
        prefix = make_install(self.scratch / "audited")
        for size in (200, 2000, 20000):
            tree = self.scratch / f"audit{size}"
            tree.mkdir()
            rules = [f"rule cc\n  command = cc -I{prefix}/include -c $in -o $out", f"rule link\n  command = cc $in -o $out -L{prefix}/lib -lnccl"]
            for number in range(size):
                (tree / f"s{number}.c").write_text("#include <nccl.h>\n")
                rules.append(f"build s{number}.o: cc s{number}.c")
            rules += [f"build app{first}: link " + " ".join(f"s{first + n}.o" for n in range(100)) for first in range(0, size, 100)]
            (tree / "build.ninja").write_text("\n".join(rules) + "\n")
            rows.append(self.time_and_memory(f"a Ninja tree of {size} sources", "audit", tree))
        for size in (200, 2000):
            libraries = self.scratch / f"libraries{size}"
            libraries.mkdir()
            for number in range(size):
                shutil.copy(os.path.realpath(run(["cc", "-print-file-name=librdmacm.so"]).strip()), libraries / f"lib{number}.so")
            rows.append(self.time_and_memory(f"a directory of {size} libraries", "audit", libraries))
        table(["`audit` of", "time", "memory"], *rows)

    def time_and_memory(self, label: str, *arguments: str | Path) -> list[str]:
        kilobytes = int(run(["/usr/bin/time", "-f%M", self.detect, *arguments]).split()[-1])
        return [label, f"{in_turns({'': timer([self.detect, *arguments])}, 3)['']:.0f} ms", f"{kilobytes / 1024:.0f} MB"]

    def file_system_calls(self, route: str, **environment: str) -> int:
        def count(route: str) -> int:
            self.fresh_tree()
            log = self.scratch / "strace"
            run(["strace", "-f", "-c", "-Ucalls", "-o", log, "-e", "trace=%file,%fstat,getdents64,read,pread64", *self.configure_command(route)], **environment)
            return int(log.read_text().split()[-2])

        return count(route) - count("none")

    def scale(self) -> None:
        inputs: dict[str, dict[str, str]] = {}
        usual = make_install(self.scratch / "usual")
        for size in (50, 500, 5000):
            # Short names, since the kernel takes no variable above 128 KB.
            for number in range(size):
                for part in ("include", "lib"):
                    (self.scratch / f"p/{number}/{part}").mkdir(parents=True, exist_ok=True)
            inputs[f"{size} search entries"] = {"CMAKE_PREFIX_PATH": ":".join([*(f"{self.scratch}/p/{n}" for n in range(size)), usual])}
        for size in (500, 5000, 50000):
            crowded = self.scratch / f"crowded{size}"
            (crowded / "lib").mkdir(parents=True)
            for number in range(size):
                (crowded / f"lib/libother{number}.so").touch()
            inputs[f"{size} files in lib/"] = {"CONDA_PREFIX": str(crowded), "CMAKE_PREFIX_PATH": "", "LIBRARY_PATH": usual + "/lib"}
        for size in (8, 78, 779):
            inputs[f"a {size} MB library"] = {"CMAKE_PREFIX_PATH": make_install(self.scratch / f"large{size}", megabytes=size)}
        for size in (50, 500, 5000):
            inputs[f"{size} archive members"] = {"CMAKE_PREFIX_PATH": make_install(self.scratch / f"many{size}", members=size)}
        for size in (50, 500):
            catalog = self.scratch / f"catalog{size}"
            catalog.mkdir()
            for number in range(size):
                (catalog / f"P{number}.package").write_text(f"Name: P{number}\nHeader: p{number}.h\nLibrary: p{number}\nSymbols: p{number}_init\n")
            inputs[f"a catalog of {size} packages"] = {"ClusterDetect_CATALOG": str(catalog)}
        times = {name: in_turns(self.commands(**environment), 5) for name, environment in inputs.items()}
        commands = list(next(iter(times.values())))
        table(["Input (ms)", *(f"`{name}`" for name in commands)], *([name, *(f"{ms:.1f}" for ms in row.values())] for name, row in times.items()))

        routes = {"targets": "ClusterDetect", "plain": "three plain finds, no MPI", "tuned": "stock, tuned"}
        counted: dict[str, dict[str, str]] = {"usual": {}, **{name: inputs[name] for name in list(inputs)[1:3]}}
        counted["500 search entries, 13 packages"] = {**inputs["500 search entries"], "ClusterDetect_PACKAGES": "RCCL;RDMACM;UCX;Libfabric;cuDNN;NVSHMEM;hwloc;PMIx;UCC"}
        table(["File-system calls, first configure", *routes.values()],
              *([name, *(str(self.file_system_calls(route, **environment)) for route in routes)] for name, environment in counted.items()))


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(prefix="b", dir="/tmp") as scratch:
        os.chdir(scratch)
        bench = Bench(build, Path(scratch))
        sections = {"configure": bench.configure, "profile": bench.profile, "command": bench.command, "loads": bench.loads, "builds": bench.builds,
                    "projects": bench.projects, "audit": bench.audit, "vendored": bench.vendored, "scale": bench.scale}
        for name in sys.argv[2:] or sections:
            sections[name]()


if __name__ == "__main__":
    main()
