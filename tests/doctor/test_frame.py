"""Options, formats and the documentation's list."""

import json
import os
import pty
import re
import signal
import subprocess
import time
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import script_test
from harness import DETECT, SOURCE
from node import NodeTest, is_running
from tool_output import h100_node

FIXTURE = Path(__file__).parent / "fixtures/site-1.toml"


def timeless(report):
    return {**json.loads(report), "time": None}


class Frame(NodeTest):
    def test_a_laptop_exits_0(self):
        self.write("/etc/resolv.conf", "nameserver 127.0.0.53\n")
        self.write("/etc/hostname", "laptop\n")
        self.write("/etc/hosts", "127.0.1.1 laptop\n")
        self.attributes("/sys/class/net/wlan0", operstate="up")
        self.pci("0000:01:00.0", "0x10de", "0x030000", driver="nouveau")
        finished = self.detect("doctor", "--root", self.root)
        self.assertEqual((finished.returncode, finished.stderr), (0, ""))
        self.assertIn("ClusterDetect doctor on laptop", finished.stdout)

    def test_findings_come_first_and_skips_share_a_line(self):
        self.write("/etc/resolv.conf")
        lines = self.detect("doctor", "--root", self.root).stdout.splitlines()
        self.assertRegex(lines[1], "^FAIL +system.dns")
        self.assertEqual([line for line in lines if line.startswith("skip")], [lines[-2]])
        self.assertIn("rdma.*", lines[-2])
        self.assertRegex(self.detect("doctor", "--root", self.root, "--all").stdout, "skip +rdma.ports +no RDMA device")

    def test_the_report_has_its_time(self):
        report = json.loads(self.detect("doctor", "--json", "--only", "system.dns").stdout)
        self.assertAlmostEqual(datetime.fromisoformat(report["time"]).timestamp(), time.time(), delta=60)

    def test_only_and_skip_take_ids_and_prefixes(self):
        self.assertEqual(list(self.doctor("--only", "mpi.launch")), ["mpi.launch"])
        self.assertEqual(list(self.doctor("--only", "Limits., net,", "--only", "gpu.d", "--skip", "gpu.dr,limits.m")),
                         ["limits.shm", "net.interface", "gpu.direct"])
        for options in [["--only", "rmda"], ["--skip", "rmda"], ["--only", "npu", "--skip", "npu"],
                        ["--timeout", "0"], ["--timeout", "nan"], ["--config", "absent.toml"],
                        ["--config", "/dev/zero"], ["--config", "."]]:
            self.assertEqual(self.detect("doctor", *options).returncode, 2, options)

    def test_only_what_is_selected_is_gathered_and_once(self):
        self.script("nvidia-smi", f'echo "$*" >> {self.scratch}/calls')
        self.doctor("--only", "system", live=True)
        self.doctor()
        self.assertFalse((self.scratch / "calls").exists())
        self.doctor(live=True)
        self.assertCountEqual((self.scratch / "calls").read_text().splitlines(), h100_node())

    def test_tools_run_side_by_side(self):
        # Each call waits for all five, so one after another would time out.
        self.script("nvidia-smi", f'cd {self.scratch}; touch "call$$"\n'
                                  'until [ "$(ls call* | wc -l)" = 5 ]; do sleep 0.02; done')
        self.assert_check(self.doctor("--timeout", "10", live=True)["nvlink.links"], "skip")

    def test_fail_fast_waits_for_nothing_more(self):
        self.hca("mlx5_0")
        self.script("nvidia-smi", "sleep 600")
        checks = self.doctor("--fail-fast", "--timeout", "600", live=True)
        self.assertEqual(list(checks), ["rdma.devices"])

    def test_an_interrupt_ends_the_tools(self):
        self.script("npu-smi", f"sleep 600 & echo $! > {self.scratch}/pid; wait")
        pid_file = self.scratch / "pid"
        with subprocess.Popen([DETECT, "doctor"], env=self.env) as process:
            while not (pid_file.exists() and pid_file.read_text()):
                time.sleep(0.02)
            time.sleep(0.1)
            process.terminate()
        time.sleep(0.2)
        self.assertEqual(process.returncode, -signal.SIGTERM)
        self.assertFalse(is_running(pid_file.read_text().strip()))

    def test_saved_reports_match_and_replace_only_our_own_files(self):
        self.write("/etc/resolv.conf")
        site = self.config('[[check]]\nid = "odd"\npath = "/a<b>&\\"\\u0001]]>"')
        common = ["doctor", "--root", self.root, "--skip", "system.disk", *site]  # free space drifts
        for _ in range(2):  # our own files are replaced
            self.assertEqual(self.detect(*common, "--output", "r.json", "--junit", "r.xml").returncode, 1)
        self.assertEqual(timeless((self.scratch / "r.json").read_text()), timeless(self.detect(*common, "--json").stdout))
        suite = ElementTree.parse(self.scratch / "r.xml").find("testsuite")
        self.assertEqual(int(suite.get("tests")), len(suite.findall("testcase")))
        self.assertEqual(suite.get("failures"), "2")
        self.assertIn('/a<b>&"', suite.find("testcase[@name='site.odd']/failure").get("message"))
        before = (self.scratch / "site.toml").read_text()
        self.assertEqual(self.detect(*common, "--output", "site.toml").returncode, 2)
        self.assertEqual((self.scratch / "site.toml").read_text(), before)

    def test_a_report_that_cannot_be_written_exits_3(self):
        finished = self.detect("doctor", "--root", self.root, prefix=["sh", "-c", '"$@" > /dev/full', "sh"])
        self.assertEqual(finished.returncode, 3)
        self.assertIn("cannot write to standard output: No space left on device", finished.stderr)

    def test_progress_is_shown_on_a_terminal(self):
        ours, theirs = pty.openpty()
        subprocess.run([DETECT, "doctor", "--only", "system.dns"], stdout=subprocess.DEVNULL,
                       stderr=theirs, env=self.env)
        self.assertIn(b"[1/1] system.dns", os.read(ours, 4096))

    def test_replay_equals_live(self):
        self.hca("mlx5_0")
        self.hca("mlx5_1", state="2: INIT")
        self.tool("nvidia-smi", h100_node())
        self.assertEqual(self.detect("capture", "node.capture", prefix=self.mounted()).returncode, 0)
        steady = ["doctor", "--json", "--skip", "system.disk,limits.shm"]
        live = self.detect(*steady, prefix=self.mounted())
        (self.bin / "nvidia-smi").unlink()
        self.assertEqual(timeless(self.detect(*steady, "--replay", "node.capture").stdout), timeless(live.stdout))
        self.assertEqual(self.detect("doctor", "--replay", "node.capture").stderr, "")


class Configuration(NodeTest):
    def test_the_first_format_opens_as_editors_save_it(self):
        clean = self.doctor("--config", FIXTURE, "--skip", "system.disk")
        self.assert_check(clean["gpu.count"], "fail", "expected 8")
        self.assertEqual(clean["site.scratch"]["description"], "Scratch is mounted")
        saved = self.scratch / "saved.toml"
        saved.write_bytes(b"\xef\xbb\xbf" + FIXTURE.read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.doctor("--config", saved, "--skip", "system.disk"), clean)

    def test_the_dgx_example_passes_a_dgx_and_fails_one_with_a_rail_down(self):
        self.gpus(8)
        self.tool("nvidia-smi", h100_node())
        ports = [self.hca(f"mlx5_{number}") for number in range(8)]
        options = ["--config", SOURCE / "examples/sites/dgx-h100.toml", "--only", "gpu.count,nvlink,rdma.ports"]
        self.assertEqual({check["status"] for check in self.doctor(*options, live=True).values()}, {"pass"})
        self.attributes(ports[3], state="1: DOWN")
        self.assert_check(self.doctor(*options, live=True)["rdma.ports"], "fail", "expected 8")

    def test_the_ascend_example_checks_the_system(self):
        def statuses():
            checks = self.doctor("--config", SOURCE / "examples/sites/ascend-910b.toml", "--only", "site", live=True)
            self.assertEqual(list(checks), [f"site.{name}" for name in "user os architecture kernel-headers python".split()])
            return {check["status"] for check in checks.values()}

        (self.bin / "sh").symlink_to("/bin/sh")
        for name, body in [("id", "exit 1"), ("grep", "exit 1"), ("uname", "echo riscv64"), ("python3", "exit 1"),
                           ("ls", "exit 2")]:
            self.script(name, body)
        self.assertEqual(statuses(), {"fail"})
        for name in ["id", "grep", "python3", "ls"]:
            self.script(name, "true")
        self.script("uname", "echo aarch64")
        self.assertEqual(statuses(), {"pass"})

    def test_a_mistake_names_its_line(self):
        finished = self.detect("doctor", *self.config("[gpu]\n\ncuont = 8\n"))
        self.assertEqual((finished.returncode, finished.stdout), (2, ""))
        self.assertIn("site.toml, line 3: unknown key gpu.cuont", finished.stderr)


class Documentation(NodeTest):
    def test_the_list_is_in_step_with_the_code(self):
        page = (SOURCE / "docs/checks.md").read_text()
        listed = json.loads(self.detect("doctor", "--list", "--json").stdout)["checks"]
        self.assertEqual(re.findall(r"^### (.*)\n\n(.*)\.$", page, re.MULTILINE),
                         [(check["id"], check["description"]) for check in listed])

    def test_the_man_page_has_every_option(self):
        page = (SOURCE / "packaging/detect.1").read_text().replace("\\-", "-")
        options = set(re.findall(r"--[a-z-]+", self.detect("doctor", "--help").stdout)) - {"--help"}
        self.assertIn("--all", options)
        self.assertEqual([option for option in options if option not in page], [])

    def test_the_shell_completes_options_and_the_ids_of_checks(self):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _clusterdetect_complete "$1"; echo "${COMPREPLY[*]}"'
        for typed, expected in [(["doctor", "--al"], "--all"), (["cluster", "--only", "gpu.xi"], "gpu.xid")]:
            completed = subprocess.check_output(["bash", "-c", script, SOURCE / "packaging/detect.bash", DETECT, *typed], text=True)
            self.assertEqual(completed.strip(), expected)

    def test_the_example_configuration_is_accepted(self):
        page = (SOURCE / "docs/doctor.md").read_text()
        example = "".join(re.findall(r"```toml\n(.*?)```", page, re.DOTALL))
        self.assertIn("site.scratch", self.doctor(*self.config(example)))


if __name__ == "__main__":
    script_test.main()
