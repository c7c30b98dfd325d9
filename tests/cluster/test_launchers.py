"""Real mpiexec, pdsh and clush, and launchers that misbehave."""

import json
import shutil

import node_rigs
from comparing import ComparisonTest
from harness import DETECT
from node import validate


class Launchers(ComparisonTest):
    def setUp(self):
        super().setUp()
        self.env.update(PATH=f"{self.bin}:/usr/bin", HOME=self.scratch, OMPI_ALLOW_RUN_AS_ROOT=1,
                        OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1, NCCL_ROOT=self.nccl("/usual", "2.21.5"))

    def test_32_ranks_with_an_odd_one_and_a_killed_one(self):
        # The pause outlasts the time in which a launcher would end the survivors.
        self.script("plant", f"""case $OMPI_COMM_WORLD_RANK$PMI_RANK in
            5) export NCCL_ROOT={self.nccl("/odd", "2.19.3")};;
            7) kill -KILL $$;;
            esac; sleep 2.5; exec "$@" """)
        # Long lines on every rank, which mpiexec cuts and mixes.
        self.write("/long", "x" * 3000)
        site = self.config("".join(f'[[check]]\nid = "c{n}"\ncommand = "cat {self.at("/long")}"\n' for n in range(20)))
        for launcher in [["mpiexec.openmpi", "--oversubscribe", "--tag-output"], ["mpiexec.mpich", "-l"],
                         [node_rigs.open_mpi_5() / "bin/mpiexec", "--oversubscribe"], [node_rigs.mpich_5() / "bin/mpiexec"]]:
            with self.subTest(launcher):
                shutil.rmtree(self.scratch / "out", ignore_errors=True)
                result = self.cluster(*site, "--output", "out", "--", *launcher, "-n", "32", "plant")
                self.assertEqual((len(result["nodes"]), self.lost(result)), (31, ["rank7"]), result["launcher_output"])
                self.assertEqual(self.odd_ones(result)["NCCL"], {"localhost:rank5": "2.19.3"})
                self.assertEqual([len(group["nodes"]) for group in result["groups"]], [30, 1])
                self.assertEqual(self.odd_ones(self.compare("out")), self.odd_ones(result))
                for path in (self.scratch / "out").iterdir():
                    report = json.loads(path.read_text())
                    self.assertEqual([check["raw_output"] for check in report["checks"][-20:]], ["x" * 3000] * 20)
                validate(report, "checks")

    def test_alike_ranks_exit_0_whichever_mpi_launches_them(self):
        finished = self.detect("cluster", "--skip", "system,net", "--", "mpiexec.mpich", "-n", "4")
        self.assertEqual((finished.returncode, finished.stdout),
                         (0, "4 nodes, all alike: localhost:rank[0-3]\nNo check failed.\n"))

    def test_pdsh_through_a_shell_with_a_dead_and_a_hung_host(self):
        self.script("ssh", """while case $1 in n?) false;; esac; do shift; done; host=$1; shift
            case $host in n2) echo "no route to $host" >&2; exit 255;; n3) exec sleep 600;; esac
            echo "Welcome to $host"; exec sh -c "$*" """)
        program = self.scratch / "it's a/detect"
        program.parent.mkdir()
        program.symlink_to(DETECT)
        result = self.cluster("--timeout", "2", "--program", program, f"-DNCCL_ROOT={self.nccl('/o d d', '2.19.3')}",
                              "--output", "out", "--", "pdsh", "-R", "ssh", "-w", "n[1-5]", "-x", "n5")
        self.assertEqual(([node["name"] for node in result["nodes"]], self.lost(result)), (["n1", "n4"], ["n2", "n3"]))
        self.assertIn("n2: no route to n2", result["launcher_output"])
        self.assertEqual(json.loads((self.scratch / "out/n4.json").read_text())["packages"]["nccl"]["version"], "2.19.3")
        self.assertEqual(self.lost(self.compare("out")), ["n2", "n3"])

    def test_clush_that_gathers_its_output_with_a_hung_host(self):
        self.script("ssh", """while case $1 in n?) false;; esac; do shift; done
            [ $1 != n2 ] || exec sleep 600; shift; exec sh -c "$*" """)
        for options in [["-bw", "n[1-3]"], ["-f", "4", "--dshbak", "-Nwn[1-3]"]]:
            result = self.cluster("--timeout", "1", "--only", "system.disk", "--", "clush", *options)
            self.assertEqual(([node["name"] for node in result["nodes"]], self.lost(result)), (["n1", "n3"], ["n2"]))

    def test_clush_holds_nothing_back_when_it_is_ended(self):
        # Only two copies of the greeting get through, which are too little to fill a buffer.
        self.script("ssh", """while case $1 in n?) false;; esac; do shift; done
            shift; sh -c "$*" | head -n 2; exec sleep 600""")
        result = self.cluster("--timeout", "1", "--only", "system.disk", "--", "clush", "-w", "n1")
        self.assertEqual(result["lost"], [{"name": "n1", "why": "started, then hung or died"}])

    def test_a_mount_that_hangs_here_does_not_outlast_the_timeout(self):
        self.env["PYTHONPATH"] = self.at("/stuck/python")
        block = ["exec 7<>/dev/fuse", f"mount -i -c -t fuse -o fd=7,rootmode=40000,user_id=0,group_id=0 stuck {self.root}/stuck"]
        finished = self.detect("cluster", "--timeout", "1", "--only", "system.disk", "--", "env", "-u", "PYTHONPATH",
                               prefix=self.mounted(*block), timeout=30)
        self.assertIn("1 node: localhost", finished.stdout)

    def test_a_node_that_freezes_after_it_began(self):
        site = self.config("""[[check]]\nid = "freeze"
            command = ["sh", "-c", "[ $PMI_RANK != 1 ] || kill -STOP $PPID"]""")
        result = self.cluster(*site, "--timeout", "1", "--", "mpiexec.mpich", "-n", "3")
        self.assertEqual((len(result["nodes"]), self.lost(result)), (2, ["localhost:rank1"]))

    def test_a_launcher_that_goes_wrong_is_never_a_pass(self):
        for body, cause in [("true", "started no node"), ("echo denied; exit 3", "status 3"),
                            ('"$@"; exit 1', "status 1"), ("exec sleep 600", "timed out"),
                            ("exec yes $(seq 1000)", "too much output"),
                            ('"$@" | head -n 6', "only a part")]:
            with self.subTest(body):
                self.script("launch", body)
                self.assertIn(cause, self.cluster("--timeout", "1", "--", "launch")["lost"][0]["why"])

    def test_the_launchers_words_stay_as_they_are(self):
        self.script("launch", '[ "$1" = "[a,b]" ] && [ "$2" = --json ] && [ -z "$3" ] && shift 3 && exec "$@"')
        self.assertEqual(self.lost(self.cluster("--", "launch", "[a,b]", "--json", "")), [])

    def test_expected_nodes_that_never_answer_are_lost(self):
        self.assertEqual(self.lost(self.cluster("--expect", "localhost,n[1-2]", "--", "env")), ["n1", "n2"])
        self.assertEqual(len(self.cluster("--expect", "3", "--", "env")["lost"]), 2)

    def test_bad_usage_starts_nothing(self):
        self.script("launch", f"touch {self.scratch}/started")
        for options in [["--only", "nothing"], ["--expect", "n["], ["--output", "/dev/null/x"], ["--root", "/tmp"],
                        ["-DUSE_NCCL=maybe"], self.config("#" * 60000), ["--", "absent"]]:
            self.assertEqual(self.detect("cluster", *options, "--", "launch").returncode, 2, options)
        self.assertEqual(self.detect("cluster").returncode, 2)
        self.assertFalse((self.scratch / "started").exists())

    def test_a_foreign_file_is_kept(self):
        self.write("/localhost.json", "mine")
        self.assertEqual(self.detect("cluster", "--output", self.root, "--", "env").returncode, 2)
        self.assertEqual(self.at("/localhost.json").read_text(), "mine")


if __name__ == "__main__":
    node_rigs.main_in_private_network(node_rigs.open_mpi_5, node_rigs.mpich_5)
