"""A real mount that never answers: a FUSE connection that nobody serves."""

import os
import time
import unittest

import script_test
from harness import DETECT, MODULES, Scenario


@unittest.skipUnless(os.geteuid() == 0 and os.path.exists("/dev/fuse"), "mounting needs root and /dev/fuse")
class HungMount(Scenario):
    def setUp(self):
        super().setUp()
        self.layout('"good" = { install = "nccl" }\n"stuck/" = ""\n"link" = { link = "stuck/env" }')
        self.mount = self.root / "stuck"
        self.environment.update(CLUSTERDETECT_MOUNT_TIMEOUT=1, PYTHONPATH=self.mount / "python", CPATH=self.root / "good/include")

    def beside_the_mount(self, *command, **options):
        script = 'exec 7<>/dev/fuse; mount -i -c -t fuse -o fd=7,rootmode=40000,user_id=0,group_id=0 stuck "$0"; timeout -s KILL 30 "$@"'
        return self.run_command("unshare", "-m", "sh", "-ec", script, self.mount, *command, **options).text

    def test_the_include_waits_once_and_goes_on(self):
        self.project("find_package(UCX QUIET)\nfind_package(RCCL QUIET)\nfind_package(NCCL REQUIRED)")
        started = time.monotonic()
        output = self.beside_the_mount(*self.configure_command(f"-DClusterDetect_DIR={MODULES}"), NCCL_HOME=self.root / "link")
        self.assertEqual(output.count(f"the mount {self.mount} does not answer"), 1, output)
        self.assertLess(time.monotonic() - started, 25)
        self.assert_cache(NCCL_LIBRARY=self.root / "good/lib/libnccl.so")

    def test_each_command_names_the_mount(self):
        for command, status in ((["--json"], 0), (["explain", "nccl"], 0), (["emit", "out"], 0), (["loads", self.root / "link/lib.so"], 2),
                                (["capture", "node.json"], 0), (["doctor", "--only", "system.packages"], None),
                                (["run", "--", "true"], 0), (["-D", f"ClusterDetect_CATALOG={self.mount}/x"], 2)):
            with self.subTest(command):
                output = self.beside_the_mount(DETECT, *command, status=status, NCCL_HOME=self.mount / "nccl")
                self.assert_says(output, f"the mount {self.mount} does not answer")


if __name__ == "__main__":
    script_test.main()
