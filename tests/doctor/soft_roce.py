"""Boots Debian's kernel under QEMU, without a network, with a soft-RoCE device named rxe0.

The guest sees this machine's files read-only, so `detect` runs there unchanged.
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import DETECT
from rigs import require, rig

MODULES = ["virtio_pci", "9pnet_virtio", "9p", "veth", "crc32_generic", "ib_uverbs", "rdma_ucm", "rdma_rxe"]

INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
for module in /modules/*; do insmod $module; done
mount -t 9p -o trans=virtio,version=9p2000.L,ro,cache=loose,msize=524288 host /host
cd /host
mount -t proc proc proc; mount -t sysfs sys sys; mount -t devtmpfs dev dev; mount -t tmpfs run run
mkdir dev/shm run/out; mount -t tmpfs shm dev/shm
mount -t 9p -o trans=virtio,version=9p2000.L out run/out
exec switch_root /host /bin/sh -c 'sh /run/out/script; /bin/busybox poweroff -f'
"""

PREAMBLE = """export PATH=/usr/sbin:/usr/bin TMPDIR=/run TERM=dumb
cd /run/out
ip link set lo up
ip link add v0 type veth peer name v1
ip address add 192.0.2.1/24 dev v0
ip link set v0 up; ip link set v1 up
rdma link add rxe0 type rxe netdev v0
chmod 666 /dev/infiniband/*
await() { until grep -q "$1" /sys/class/infiniband/rxe0/ports/1/$2; do sleep 0.1; done; }
await ACTIVE state
"""


def make_kernel(directory):
    depends = subprocess.check_output(["apt-cache", "depends", "linux-image-amd64"], text=True)
    package = directory / "package"
    package.mkdir(parents=True)
    # By the machine's own lists, which hold the security updates that name today's kernel.
    name = re.search(r"Depends: (linux-image-\S+)", depends)[1]
    subprocess.run(f"apt-get download -qq {name} && dpkg -x *.deb .", shell=True, cwd=package, check=True)
    (image,) = package.glob("boot/vmlinuz-*")
    version = image.name.removeprefix("vmlinuz-")
    image.rename(directory / "vmlinuz")
    subprocess.run(["depmod", "-b", package, version], check=True)
    plan = subprocess.check_output(
        ["modprobe", "-d", package, "-S", version, "--show-depends", "-a", *MODULES], text=True)
    initial = directory / "initial"
    for name in ["bin", "modules", "host"]:
        (initial / name).mkdir(parents=True)
    for number, module in enumerate(dict.fromkeys(re.findall(r"^insmod (\S+)", plan, re.MULTILINE))):
        shutil.copy(module, initial / f"modules/{number:02}-{Path(module).name}")
    shutil.copy("/bin/busybox", initial / "bin")
    (initial / "init").write_text(INIT)
    (initial / "init").chmod(0o755)
    subprocess.run("find . | cpio --quiet -o -H newc > ../initrd", shell=True, cwd=initial, check=True)
    shutil.rmtree(package)


def run_in_guest(script, timeout=600):
    """Runs a shell script with $DETECT set, and gives the files that it left, by name."""
    require("qemu-system-x86_64")
    kernel = rig("kernel-with-rdma-cm", make_kernel)
    with tempfile.TemporaryDirectory() as out:
        Path(out, "script").write_text(f"export DETECT='{DETECT}'\n{PREAMBLE}{script}")
        share = "local,security_model=none,multidevs=remap"
        console = subprocess.run(
            ["qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-m", "1536", "-nic", "none",
             "-nographic", "-no-reboot", "-kernel", kernel / "vmlinuz", "-initrd", kernel / "initrd",
             "-append", "console=ttyS0 quiet panic=-1 mitigations=off",
             "-virtfs", f"{share},path=/,mount_tag=host,readonly=on",
             "-virtfs", f"{share},path={out},mount_tag=out"],
            stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout, check=True).stdout
        print(console.decode(errors="replace")[-3000:].replace("\x1b", ""))
        return {path.name: path.read_text() for path in Path(out).iterdir()}
