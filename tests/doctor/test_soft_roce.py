"""Verdicts on a real verbs device. rdma-core's own tools say what is true."""

import json

import script_test
from node import LIB, NodeTest
from soft_roce import run_in_guest

SCRIPT = f"""
cp "$DETECT" /run/detect
look() {{ name=$1; shift; "$@" /run/detect doctor --json --only rdma,limits.memlock,nccl > $name; }}
as_user() {{ limit=$1; shift; prlimit --memlock=$limit setpriv --reuid=1000 --regid=1000 --clear-groups "$@"; }}
/run/detect --json > detection
look healthy
ibv_devinfo --list > healthy.truth
look user_unlimited as_user unlimited
look user_low as_user 65536
look root_low prlimit --memlock=65536
chmod 600 /dev/infiniband/uverbs0
look denied as_user unlimited
hide() {{ mount -t tmpfs none $2; look $1; ibv_devinfo --list > $1.truth 2>/dev/null; umount $2; }}
hide no_provider {LIB}/libibverbs
hide no_nodes /dev/infiniband
ip link set v1 down; await Polling phys_state
look link_down
ip link set v0 down; await Disabled phys_state
look disabled
"""


class SoftRoce(NodeTest):
    @classmethod
    def setUpClass(cls):
        cls.files = run_in_guest(SCRIPT)

    def case(self, name, failing=None, *words):
        checks = {check["id"]: check for check in json.loads(self.files[name])["checks"]}
        bad = [check["id"] for check in checks.values() if check["status"] not in ("pass", "skip")]
        self.assertEqual(bad, [failing] if failing else [], checks)
        if failing:
            self.assert_check(checks[failing], "fail", *words)
        return checks

    def test_a_healthy_device_passes(self):
        self.assertIn("rxe0", self.files["healthy.truth"])
        self.assertIn("rxe0", self.files["detection"])
        checks = self.case("healthy")
        self.assert_check(checks["rdma.providers"], "pass", "librxe")
        self.assert_check(checks["rdma.gid"], "pass", "index 1")

    def test_a_link_that_is_down_is_named(self):
        self.case("link_down", "rdma.ports", "cable or peer")

    def test_a_disabled_port_is_named(self):
        self.case("disabled", "rdma.ports", "disabled")

    def test_a_missing_provider_is_named(self):
        self.assertIn("0 HCAs", self.files["no_provider.truth"])
        self.case("no_provider", "rdma.providers", "rxe provider is missing")

    def test_absent_and_denied_nodes_are_told_apart(self):
        self.assertIn("0 HCAs", self.files["no_nodes.truth"])
        self.case("no_nodes", "rdma.devices", "absent")
        self.case("denied", "rdma.devices", "permission denied")

    def test_memlock_binds_only_an_ordinary_user(self):
        self.case("user_low", "limits.memlock", "64 KiB")
        self.case("user_unlimited")
        self.case("root_low")


if __name__ == "__main__":
    script_test.main()
