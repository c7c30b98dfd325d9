"""The real software that the node tests need, and a network of their own to run it in."""

import os
import subprocess
import sys
import unittest

import rigs
import script_test


def gloo():
    return rigs.debian("gloo", "libgloo-dev", "libgloo0") / "usr"


def open_mpi_5():
    return rigs.conda("openmpi", "openmpi")


def mpich_5():
    return rigs.conda("mpich", "mpich")


def nccl():
    return rigs.conda("nccl", "nccl", "cuda-cudart-dev", "cuda-crt")


def unshare(*options):
    if os.geteuid() == 0:
        return ["unshare", *options]
    if subprocess.run(["unshare", "-rm", "true"], stderr=subprocess.DEVNULL).returncode != 0:
        raise unittest.SkipTest("this system gives ordinary users no namespaces")
    return ["unshare", "-r", *options]


def main_in_private_network(*needed_rigs):
    """Fetches, then runs the calling file's tests where no packet or process can get out."""
    if "IN_PRIVATE_NETWORK" in os.environ:
        script_test.main()
    try:
        isolated = unshare("--net", "--uts", "--pid", "--kill-child", "--mount-proc")
        for fetch in needed_rigs:
            fetch()
    except unittest.SkipTest as why:
        print("skipped:", why)
        sys.exit(script_test.SKIPPED)
    # Slurm's name lookups need an address beside loopback.
    setup = ("ip link set lo up; ip link add v0 type veth peer name v1; ip link set v0 up;"
             "ip link set v1 up; ip address add 192.0.2.1/24 dev v0; hostname localhost;"
             'IN_PRIVATE_NETWORK=1 "$@"; exit')
    sys.exit(subprocess.call([*isolated, "sh", "-ec", setup, "sh", sys.executable, "-B", *sys.argv]))
