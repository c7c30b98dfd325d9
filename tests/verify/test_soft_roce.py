"""The whole of `detect verify`, compiler included, on a real verbs device."""

import json

import node_rigs
import script_test
from node import NodeTest
from soft_roce import run_in_guest


class SoftRoce(NodeTest):
    def test_memory_is_registered_and_gloo_reduces_over_verbs(self):
        files = run_in_guest(
            f"$DETECT verify --json --only ibverbs,gloo,rdmacm --timeout 150 -DGloo_ROOT='{node_rigs.gloo()}' > report")
        checks = {check["id"]: check for check in json.loads(files["report"])["checks"]}
        self.assert_check(checks["ibverbs.memory"], "pass", "rxe0")
        self.assert_check(checks["gloo.ibverbs"], "pass", "verbs on rxe0:1")
        self.assert_check(checks["rdmacm.channel"], "pass")


if __name__ == "__main__":
    script_test.main()
