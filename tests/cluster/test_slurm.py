"""A real Slurm cluster of four nodes. n3 alone sees an older NCCL at the usual path."""

import os
import subprocess
import time
import unittest

import node_rigs
from comparing import ComparisonTest
from harness import DETECT

CONFIGURATION = """ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/linear
SchedulerParameters=sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation={0}/state
SlurmdSpoolDir={0}/spool.%n
SlurmctldPidFile={0}/controller.pid
SlurmdPidFile={0}/%n.pid
NodeName=n[1-4] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17004]
PartitionName=all Nodes=ALL Default=YES State=UP
"""


@unittest.skipUnless(os.geteuid() == 0, "slurmd must be root")
class Slurm(ComparisonTest):
    def setUp(self):
        super().setUp()
        self.write("/slurm.conf", CONFIGURATION.format(self.root))
        usual, odd = self.nccl("/usual", "2.21.5"), self.nccl("/odd", "2.19.3")
        self.env.update(PATH="/usr/bin:/usr/sbin", SLURM_CONF=self.at("/slurm.conf"), NCCL_ROOT=usual, HOME=self.scratch)
        self.start("slurmctld", "-D")
        for node in ["n1", "n2", "n4"]:
            self.start("slurmd", "-D", "-N", node)
        self.start("unshare", "-m", "sh", "-c", f"mount --bind {odd} {usual}; exec slurmd -D -N n3")
        for _ in range(300):
            if self.slurm("sinfo", "-h", "-o", "%D %t").stdout == "4 idle\n":
                return
            time.sleep(0.1)
        self.fail(self.at("/daemons.log").read_text())

    def start(self, *command):
        with self.at("/daemons.log").open("a") as log:
            daemon = subprocess.Popen(command, env=self.env, stdout=log, stderr=log)
        self.addCleanup(daemon.wait)
        self.addCleanup(daemon.kill)

    def slurm(self, *command):
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=120)

    def test_an_odd_node_and_a_killed_one_are_named(self):
        finished = self.detect("cluster", "--skip", "system", "--", "srun", "-N4")
        self.assertEqual(finished.returncode, 1)
        self.assertIn("3 nodes: NCCL 2.21.5; n3: 2.19.3", finished.stdout)

        # Its task alone, then the daemon that runs the task. A death during the launch itself would
        # make srun give up on every node.
        for victim in ["$$", "$PPID $$"]:
            self.script("plant", f'sleep 1; [ $SLURMD_NODENAME != n2 ] || kill -KILL {victim}; sleep 1; exec "$@"')
            result = self.cluster("--timeout", "4", "--", "srun", "-N4", "--label", self.bin / "plant")
            self.assertEqual([node["name"] for node in result["nodes"]], ["n1", "n3", "n4"],
                             (victim, result["lost"], result.get("launcher_output")))
            self.assertEqual((self.lost(result), self.odd_ones(result)), (["n2"], {"NCCL": {"n3": "2.19.3"}}))

    def test_plain_srun_gives_open_mpi_5_no_pmix(self):
        self.env["MPI_HOME"] = node_rigs.open_mpi_5()
        doctor = [DETECT, "doctor", "--only", "mpi.launch"]
        in_step = self.slurm("srun", "-N2", *doctor)
        self.assertEqual(in_step.stdout.count("this step has no PMIx server"), 2, in_step)
        in_shell = self.slurm("salloc", "-N2", *doctor)
        self.assertEqual((in_shell.returncode, "not inside a job" in in_shell.stdout), (0, True))
        proof = self.checks_of(self.detect("verify", "--json", "--only", "mpi", "--launcher", "srun -N2"))
        self.assert_check(proof["mpi.run"], "fail", "singletons", "--mpi=pmix", "bin/mpiexec")
        # Inside an allocation, the ranks still start on this machine.
        in_job = self.slurm("salloc", "-N2", DETECT, "verify", "--only", "mpi")
        self.assertEqual(in_job.returncode, 0, in_job)


if __name__ == "__main__":
    node_rigs.main_in_private_network(node_rigs.open_mpi_5)
