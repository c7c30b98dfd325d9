"""A made-up node: a tree of files, mock tools, and `detect` run against them."""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

import jsonschema
from harness import DETECT, SOURCE
from node_rigs import unshare

MULTIARCH = subprocess.check_output(["cc", "-print-multiarch"], text=True).strip()
LIB = f"/usr/lib/{MULTIARCH}"


def validate(document, schema):
    jsonschema.validate(document, json.loads((SOURCE / f"docs/schema/{schema}.json").read_text()))


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


class NodeTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.root = self.scratch / "root"
        self.bin = self.scratch / "bin"
        self.bin.mkdir()
        (self.root / "sys").mkdir(parents=True)
        self.env = {"PATH": str(self.bin)}

    def at(self, path):
        """Where a path of the node really is. Its directory is made."""
        place = self.root / str(path).lstrip("/")
        place.parent.mkdir(parents=True, exist_ok=True)
        return place

    def write(self, path, text="", mode=0o644):
        self.at(path).write_text(text)
        self.at(path).chmod(mode)

    def attributes(self, directory, **values):
        for name, value in values.items():
            self.write(f"{directory}/{name}", f"{value}\n")

    def link(self, path, target):
        self.at(path).symlink_to(os.path.relpath(target, os.path.dirname(path)))

    def library(self, path, source="", *options):
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-xc", "-", "-xnone", "-o", self.at(path), *options],
            input=source, text=True, check=True,
        )

    def nccl(self, prefix, version, source=""):
        """A library that tells its version as NCCL does. Gives its real prefix."""
        major, minor, patch = map(int, version.split("."))
        self.write(f"{prefix}/include/nccl.h",
                   f"#define NCCL_MAJOR {major}\n#define NCCL_MINOR {minor}\n"
                   f'#define NCCL_PATCH {patch}\nextern "C" int ncclGetVersion(int*);\n')
        self.library(f"{prefix}/lib/libnccl.so.2",
                     f"int ncclGetVersion(int* code) {{ *code = {major}{minor:02}{patch:02}; "
                     f"return 0; }}\n{source}", "-Wl,-soname,libnccl.so.2")
        return self.at(prefix)

    def script(self, name, body):
        (self.bin / name).write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{body}\n")
        (self.bin / name).chmod(0o755)

    def tool(self, name, answers):
        """`answers` maps a shell pattern of arguments to output, or to (output, status)."""
        cases = ""
        for number, (arguments, answer) in enumerate(answers.items()):
            output, status = answer if isinstance(answer, tuple) else (answer, 0)
            (self.scratch / f"{name}.{number}").write_text(output)
            pattern = arguments.replace(" ", "\\ ")
            cases += f"{pattern}) cat {self.scratch}/{name}.{number}; exit {status};;\n"
        self.script(name, f'case "$*" in\n{cases}*) echo Invalid arguments; exit 2;;\nesac')

    def pci(self, address, vendor, kind="0x000000", device="0x0000", driver=None, above=()):
        directory = "/".join(["/sys/devices/pci0000:00", *above, address])
        self.attributes(directory, vendor=vendor, device=device, **{"class": kind})
        self.link(f"/sys/bus/pci/devices/{address}", directory)
        if driver:
            self.link(f"{directory}/driver", f"/sys/bus/pci/drivers/{driver}")
        return directory

    def gpus(self, count, driver="nvidia"):
        """NVIDIA GPUs at the addresses that tool_output gives them."""
        return [self.pci(f"0000:{number + 1:02x}:00.0", "0x10de", "0x030200", driver=driver) for number in range(count)]

    def hca(self, name, driver="mlx5_core", state="4: ACTIVE", physical="5: LinkUp", rate=400,
            layer="InfiniBand", board="MT_01", gids=None, address=None):
        """Adds an adapter with one port, and gives the port's directory."""
        number = len(list(self.root.glob("sys/class/infiniband/*")))
        card = f"/sys/devices/pci0000:80/0000:7f:00.0/{address or f'0000:80:{number:02x}.0'}"
        directory = f"{card}/infiniband/{name}"
        self.attributes(directory, board_id=board, fw_ver="28.39.1002", node_type="1: CA")
        self.link(f"/sys/class/infiniband/{name}", directory)
        self.link(f"{directory}/device", card)
        self.link(f"{card}/driver", f"/sys/bus/pci/drivers/{driver}")
        self.attributes(f"/sys/class/infiniband_verbs/uverbs{number}", ibdev=name)
        self.write(f"/dev/infiniband/uverbs{number}", mode=0o666)
        port = f"{directory}/ports/1"
        self.attributes(port, state=state, phys_state=physical, link_layer=layer,
                        rate=f"{rate} Gb/sec (4X NDR)")
        for index, (address, version) in (gids or {}).items():
            self.write(f"{port}/gids/{index}", address + "\n")
            if version:
                kind = "RoCE v2" if version == 2 else "IB/RoCE v1"
                self.write(f"{port}/gid_attrs/types/{index}", kind + "\n")
        return port

    def config(self, text):
        (self.scratch / "site.toml").write_text(text)
        return ["--config", self.scratch / "site.toml"]

    def detect(self, *arguments, prefix=(), timeout=120):
        environment = [f"{name}={value}" for name, value in self.env.items()]
        return subprocess.run(
            [*prefix, "env", "-i", *environment, DETECT, *arguments], text=True, errors="replace",
            capture_output=True, timeout=timeout, cwd=self.scratch,
        )

    def mounted(self, *more, namespaces="-m"):
        """A prefix that lays the tree's /sys over the real one, so that tools run too."""
        steps = [f"mount --bind {shlex.quote(str(self.root))}/sys /sys", *more, 'exec "$@"']
        return [*unshare(namespaces), "sh", "-ec", "\n".join(steps), "sh"]

    def checks_of(self, finished):
        self.assertIn(finished.returncode, (0, 1), finished.stderr)
        report = json.loads(finished.stdout)
        validate(report, "checks")
        failed = any(check["status"] in ("fail", "error") for check in report["checks"])
        self.assertEqual(finished.returncode, int(failed))
        return {check["id"]: check for check in report["checks"]}

    def doctor(self, *arguments, live=False):
        where = [] if live else ["--root", self.root]
        prefix = self.mounted() if live else []
        return self.checks_of(self.detect("doctor", "--json", *where, *arguments, prefix=prefix))

    def assert_check(self, check, status, *words):
        text = "\n".join([*check["findings"], check["fix"]])
        self.assertEqual(check["status"], status, f"{check['id']}: {text}")
        for word in words:
            self.assertIn(word, text)
        return check

    live = False

    def expect(self, check_id, status, *words, options=()):
        checks = self.doctor("--only", check_id, *options, live=self.live)
        return self.assert_check(checks[check_id], status, *words)
