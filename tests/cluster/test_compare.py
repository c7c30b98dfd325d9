import json
import shutil
from pathlib import Path

import script_test
from comparing import ComparisonTest
from tool_output import H100, gpu_links, h100_node, query

FIXTURES = Path(__file__).parent / "fixtures"


class Compare(ComparisonTest):
    def nodes(self, count, change=lambda number, report: None):
        for number in range(1, count + 1):
            report = json.loads((FIXTURES / "node-1.json").read_text())
            report["name"] = report["host"] = f"gpu{number:02}"
            report["checks"][1]["findings"] = [f"/ has {number} GiB free"]
            change(number, report)
            self.write(f"/reports/{number}.json", json.dumps(report))
        return self.at("/reports")

    def test_alike_nodes_share_one_line(self):
        finished = self.detect("compare", self.nodes(64))
        self.assertEqual((finished.returncode, finished.stdout),
                         (0, "64 nodes, all alike: gpu[01-64]\nNo check failed.\n"))

    def test_one_odd_node_is_named(self):
        def change(number, report):
            if number == 17:
                report["packages"]["nccl"]["version"] = "2.19.3"

        finished = self.detect("compare", self.nodes(64, change))
        self.assertEqual(finished.returncode, 1)
        self.assertEqual(finished.stdout, "64 nodes in 2 groups:\n  63 nodes: gpu[01-16,18-64]\n  1 node: gpu17\n"
                                          "Differences:\n  63 nodes: NCCL 2.21.5; gpu17: 2.19.3\n")

    def test_a_check_that_fails_everywhere_is_no_difference_and_still_fails(self):
        result = self.compare(self.nodes(3, lambda number, report: report["checks"][0].update(status="fail")))
        self.assertEqual(result["differences"], [])
        self.assertEqual([(one["id"], one["hosts"]) for one in result["failures"]], [("rdma.ports", "gpu[01-03]")])

    def test_a_warning_that_all_nodes_share_is_shown_and_exits_0(self):
        directory = self.nodes(3, lambda number, report: report["checks"][0].update(status="warn", findings=["slow"]))
        self.assertEqual([(one["id"], one["hosts"]) for one in self.compare(directory)["warnings"]],
                         [("rdma.ports", "gpu[01-03]")])
        self.assertIn("Warnings:\n  gpu[01-03]: rdma.ports warn: as on gpu01, slow", self.detect("compare", directory).stdout)

    def test_gpu_health_is_compared(self):
        odd = {"ecc_mode.current_ecc": "Disabled", "gpu_power_readings.current_power_limit": "500.00 W",
               "pci.pci_gpu_link_info.pcie_gen.max_link_gen": 4, "remapped_rows.remapped_row_pending": "Yes"}
        for name, change in [("a", {}), ("b", {"remapped_rows.remapped_row_unc": 2}), ("c", odd)]:
            self.tool("nvidia-smi", {"-q -x": query([H100], changes={0: change})})
            self.doctor("--only", "gpu", "--output", f"{name}.json", live=True)
        self.assertEqual(self.odd_ones(self.compare("a.json", "b.json", "c.json")), {
            "GPU ECC": {"c": "off"}, "GPU power limit": {"c": "500 W"}, "GPU PCIe generation": {"c": "4"},
            "gpu.memory": {"c": "warn"}})

    def test_what_is_missing_differs_unless_it_was_not_asked(self):
        def change(number, report):
            if number == 1:
                del report["checks"][0], report["packages"]
            if number == 2:
                del report["checks"][0]["traits"]
                report["packages"]["nccl"] = {"found": False, "reason": "runtime-only"}

        self.assertEqual(self.odd_ones(self.compare(self.nodes(5, change))),
                         {"NCCL": {"gpu02": "runtime-only"}, "active RDMA ports": {"gpu02": "none"}})

    def test_chaos_fits_a_screen(self):
        def change(number, report):
            report["checks"][0]["traits"] = {f"part {n}": str(number % (n + 2)) for n in range(40)}
            report["checks"][1].update(id=f"site.{number % 9}", status="fail", fix="mend it")
            report["checks"].append({"id": f"site.soft{number % 5}", "status": "warn", "fix": "mend it"})

        directory = self.nodes(300, change)
        self.assertLessEqual(len(self.detect("compare", directory).stdout.splitlines()), 24)
        self.assertIn("part 39", self.detect("compare", "--all", directory).stdout)

    def test_real_doctor_reports_show_their_differences(self):
        port = self.hca("mlx5_0")
        for name in ["a", "b", "c"]:
            answers = h100_node(2)
            if name == "c":
                answers["-q -x"] = query([H100] * 2, driver="535.104.05")
                answers["nvlink -s"] = gpu_links(0, H100, [26.562] * 18) + gpu_links(1, H100, [26.562] * 17)
                self.write(port + "/rate", "200 Gb/sec (4X HDR)\n")
                self.write(port + "/../../fw_ver", "28.1.1\n")
            self.write(port + "/counters/link_downed", str(ord(name) % 8))
            self.tool("nvidia-smi", answers)
            self.doctor("--output", f"{name}.json", live=True)
        self.assertEqual(self.odd_ones(self.compare("a.json", "b.json", "c.json")), {
            "NVIDIA driver": {"c": "535.104.05"}, "RDMA firmware": {"c": "28.1.1"},
            "NVLink": {"c": "35 links at 26.562 GB/s"}, "nvlink.links": {"c": "fail"},
            "active RDMA ports": {"c": "1 x 200 Gb/s InfiniBand"}})

    def test_real_detection_reports_go_by_their_files(self):
        for name, version in [("a", "2.21.5"), ("b", "2.21.5"), ("c", "2.19.3")]:
            self.nccl("/usr", version)
            (self.scratch / f"{name}.json").write_text(self.detect("--json", "--root", self.root).stdout)
        self.assertEqual(self.odd_ones(self.compare("a.json", "b.json", "c.json")), {"NCCL": {"c": "2.19.3"}})

    def test_the_first_format_opens_as_editors_save_it(self):
        saved = self.scratch / "Saved"
        shutil.copytree(FIXTURES, saved)
        text = (saved / "node-1.json").read_bytes().replace(b"gpu01", b"gpu03")
        (saved / "COPY.JSON").write_bytes(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"))
        result = self.compare(f"{saved}/")
        self.assertEqual(([group["hosts"] for group in result["groups"]], self.lost(result)),
                         (["gpu[01,03]"], ["gpu02"]))

    def test_a_bad_file_is_named(self):
        whole = (FIXTURES / "node-1.json").read_text()
        for text, cause in [("", "not valid JSON"), (whole[:300], "not valid JSON"), ("[]", "not a report"),
                            ('{"schema": 1}', "not a report"), ("[" * 100000, "nests too deeply"),
                            (whole.replace('"schema": 1', '"schema": 2'), "schema 2"),
                            ('{"schema": 1, "checks": [{}]}', "no id")]:
            self.write("/bad.json", text)
            finished = self.detect("compare", FIXTURES / "node-1.json", self.at("/bad.json"))
            self.assertEqual(finished.returncode, 2)
            self.assertRegex(finished.stderr, f"bad.json: .*{cause}")
        for path in ["absent.json", "/dev/zero", self.bin]:
            self.assertEqual(self.detect("compare", path).returncode, 2)


if __name__ == "__main__":
    script_test.main()
