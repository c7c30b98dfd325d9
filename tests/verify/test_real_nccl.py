"""Both NCCL programs against the real header and library, which is a large download."""

import node_rigs
import rigs
from tool_output import h100_node
from verifying import VerifyTest


def nccl():
    return rigs.conda("nccl", "nccl", "cuda-cudart-dev", "cuda-crt")


class RealNccl(VerifyTest):
    def test_it_builds_and_loads(self):
        self.env["CONDA_PREFIX"] = nccl()
        self.tool("nvidia-smi", h100_node(1))
        checks = self.verify("--only", "nccl")
        self.assert_check(checks["nccl.version"], "pass", str(nccl()))
        self.assertIn(checks["nccl.allreduce"]["status"], ("pass", "skip"), checks)


if __name__ == "__main__":
    node_rigs.main_in_private_network(nccl)
