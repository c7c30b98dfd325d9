"""Checks that includes run one way, and that the probe's core keeps to the standard library."""

import re
import sys
from pathlib import Path

# A directory may include from itself and from those before it.
CORE = [f"core/{name}" for name in "base host binary search model resolve special policy render configure".split()]
LAYERS = [*CORE, "probe", "process", "report", "build", "node", "cli"]
# Plain names are the C++ library's. These are the C library's, for core/host alone, and these read no file.
POSIX = {"dirent.h", "fcntl.h", "malloc.h", "pthread.h", "sys/mman.h", "sys/stat.h", "sys/syscall.h", "sys/utsname.h", "unistd.h"}
PURE = {"cxxabi.h", "fnmatch.h"}


def layer_of(path: Path) -> int:
    return next(index for index, layer in enumerate(LAYERS) if path.is_relative_to(layer))


def faults_in(path: Path, text: str) -> list[str]:
    faults = []
    for bracket, name in re.findall(r'^#\s*include (["<])(.+?)[">]', text, re.M):
        if bracket == "<":
            is_core = layer_of(path) <= LAYERS.index("probe")
            if is_core and "." in name and name not in PURE and (name not in POSIX or not path.is_relative_to("core/host")):
                faults.append(f"{path}: the core may not include <{name}> here")
        elif not name.endswith(".inc") and layer_of(Path(name)) > layer_of(path):
            faults.append(f"{path}: {name} is in a higher layer")
    return faults


def main() -> int:
    detector = Path(__file__).resolve().parents[1] / "detector"
    sources = [path for path in detector.rglob("*") if path.suffix in (".h", ".cpp")]
    faults = [fault for path in sources for fault in faults_in(path.relative_to(detector), path.read_text())]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
