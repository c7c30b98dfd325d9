"""Both NCCL programs against the real header and library, which is a large download."""

import node_rigs
from tool_output import h100_node
from verifying import VerifyTest


class RealNccl(VerifyTest):
    def test_it_builds_and_loads(self):
        self.env["CONDA_PREFIX"] = node_rigs.nccl()
        self.tool("nvidia-smi", h100_node(1))
        checks = self.verify("--only", "nccl")
        self.assert_check(checks["nccl.version"], "pass", str(node_rigs.nccl()))
        self.assertIn(checks["nccl.allreduce"]["status"], ("pass", "skip"), checks)


if __name__ == "__main__":
    node_rigs.main_in_private_network(node_rigs.nccl)
