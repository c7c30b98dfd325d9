#!/usr/bin/env python3
"""Times `detect doctor` and `detect compare`. Usage: nodes.py PATH_OF_A_RELEASE_DETECT"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MODEL = "NVIDIA H100 80GB HBM3"


def measure(command: list[str], path: str, runs: int) -> tuple[float, str]:
    """The median wall time in seconds, and what the command printed."""
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(command, env={"PATH": path}, stdout=subprocess.PIPE, text=True)
        seconds.append(time.perf_counter() - start)
        if done.returncode not in (0, 1):
            sys.exit(f"{command} exited with {done.returncode}")
    return statistics.median(seconds), done.stdout


def peak_megabytes(command: list[str]) -> float:
    # Through GNU time, because a child of Python starts with Python's own peak.
    done = subprocess.run(["/usr/bin/time", "-f%M", *command], capture_output=True, text=True)
    return int(done.stderr.split()[-1]) / 1000


def write_gpu_tool(directory: Path, delay: float) -> None:
    """An nvidia-smi for eight healthy GPUs."""

    def per_link(lines: list[str], mark: str = ":") -> str:
        links = "".join(f"\t Link {link}{mark} {line}\n" for link in range(18) for line in lines)
        return "".join(f"GPU {gpu}: {MODEL} (UUID: GPU-{gpu})\n{links}" for gpu in range(8))

    rows = [["", *(f"GPU{gpu}" for gpu in range(8))]]
    rows += [[f"GPU{a}", *("X" if a == b else "NV18" for b in range(8))] for a in range(8)]
    element = (
        f"<gpu><product_name>{MODEL}</product_name><fabric><state>Completed</state></fabric>"
        + "<gpu_recovery_action>None</gpu_recovery_action>"
        + "<ecc_errors><volatile><dram_uncorrectable>0</dram_uncorrectable></volatile></ecc_errors>"
        + "<supported_graphics_clock>1980 MHz</supported_graphics_clock>" * 500
        + "</gpu>"
    )
    answers = {
        "nvlink -s": per_link(["26.562 GB/s"]),
        "nvlink -e": per_link(["Replay Errors: 0", "Recovery Errors: 0", "CRC Errors: 0"]),
        "nvlink -c": per_link([f"Capability {n} is supported: true" for n in range(6)], ","),
        "topo -m": "\n".join("\t".join(row) for row in rows),
        "-q -x": f"<nvidia_smi_log>{element * 8}</nvidia_smi_log>",
    }
    for arguments, text in answers.items():
        (directory / arguments).write_text(text)
    tool = directory / "nvidia-smi"
    tool.write_text(f'#!/bin/sh\nsleep {delay}\nexec cat {shlex.quote(str(directory))}/"$*"\n')
    tool.chmod(0o755)


def time_doctor(detect: str, scratch: Path) -> None:
    seconds, _ = measure([detect, "doctor"], os.environ["PATH"], 31)
    print(f"doctor, this machine: {seconds * 1000:.1f} ms (target 50 ms without such hardware)")
    write_gpu_tool(scratch, 1)
    seconds, output = measure([detect, "doctor"], f"{scratch}:{os.environ['PATH']}", 5)
    if "144 active links" not in output:
        sys.exit(f"the simulated GPUs were not seen:\n{output}")
    print(f"doctor, 8 GPUs and 1 s a call: {seconds:.3f} s (target 1.5 s)")


def time_compare(detect: str, scratch: Path) -> None:
    """On copies of a whole report of the simulated node. One in 500 is odd."""
    write_gpu_tool(scratch, 0)
    command = [detect, "cluster", "--output", str(scratch / "sample"), "--", "env"]
    measure(command, f"{scratch}:{os.environ['PATH']}", 1)
    report = json.loads(next((scratch / "sample").iterdir()).read_text())
    for count in (1_000, 10_000):
        directory = scratch / str(count)
        directory.mkdir()
        for number in range(count):
            report["name"] = report["host"] = f"gpu{number:05}"
            version = "2.19.3" if number % 500 == 17 else "2.21.5"
            report["packages"]["nccl"].update(found=True, version=version)
            size = (directory / f"{number:05}.json").write_text(json.dumps(report, indent=2))
        command = [detect, "compare", str(directory)]
        seconds, output = measure(command, "", 3)
        print(
            f"compare, {count} reports of {size // 1000} KB: {seconds:.2f} s, "
            f"{seconds / count * 1e6:.0f} us a report, {peak_megabytes(command):.0f} MB, "
            f"{len(output.splitlines())} lines (targets for 10000: 3 s, 200 MB, a screen)"
        )


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    detect = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as scratch:
        time_doctor(detect, Path(scratch))
        time_compare(detect, Path(scratch))


if __name__ == "__main__":
    main()
