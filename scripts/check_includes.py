"""Checks that includes run one way, and that the probe's core keeps to the standard library."""

import re
import sys
from pathlib import Path

# A directory may include from itself and from those before it.
LAYERS = "base host binary search packages decide render probe process checks verify cluster cli".split()
CORE_RENDERERS = {"cmake", "configure", "summary"}
# Plain names are the C++ library's; these are the C library's.
POSIX = {"dirent.h", "fcntl.h", "fnmatch.h", "sys/stat.h", "sys/utsname.h", "unistd.h"}


def is_core(path: Path) -> bool:
    layer = path.parts[0]
    if layer == "render":
        return path.stem in CORE_RENDERERS
    return LAYERS.index(layer) <= LAYERS.index("probe")


def faults_in(path: Path, text: str) -> list[str]:
    faults = []
    for bracket, name in re.findall(r'^#\s*include (["<])(.+?)[">]', text, re.M):
        if bracket == "<":
            if is_core(path) and "." in name and (name not in POSIX or path.parts[0] != "host"):
                faults.append(f"{path}: the core may not include <{name}> here")
        elif LAYERS.index(Path(name).parts[0]) > LAYERS.index(path.parts[0]):
            faults.append(f"{path}: {name} is in a higher layer")
        elif is_core(path) and not is_core(Path(name)):
            faults.append(f"{path}: {name} is not part of the core")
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
