import struct
import time
import unittest

from node import NodeTest, is_running
from tool_output import (ALL_INACTIVE, H100, gpu_counters, gpu_header, gpu_links, h100_node, query,
                         topology)

TOOL_CHECKS = ["nvlink.links", "nvlink.errors", "nvlink.fabric", "gpu.count"]
A100_PCIE = "NVIDIA A100-PCIE-40GB"


class Links(NodeTest):
    live = True

    def links(self, *gpus, **more):
        self.tool("nvidia-smi", {"nvlink -s": "".join(gpus), **more})

    def test_a_healthy_node(self):
        self.tool("nvidia-smi", h100_node())
        checks = self.doctor(live=True)
        for check_id in TOOL_CHECKS:
            self.assert_check(checks[check_id], "pass")
        self.assertEqual(checks["nvlink.links"]["table"][7], {
            "gpu": 7, "model": H100, "active": 18, "expected": 18, "gb_per_s": 26.562,
            "inactive": [], "slow": []})
        self.assertTrue(checks["nvlink.links"]["raw_output"].endswith("Link 17: 26.562 GB/s\n"))

    def test_each_model_has_its_own_figures(self):
        for model, speeds in [
            ("Tesla V100-SXM2-16GB", [25.781] * 6), ("NVIDIA A100-SXM4-40GB", [25] * 12),
            ("NVIDIA H200", [26.562] * 18), ("NVIDIA H800", [26.562] * 8),
            ("NVIDIA H100 PCIe", [None] * 5 + [26.562] * 12), ("NVIDIA B200", [50] * 18),
            ("NVIDIA GB200", [53.125] * 18), ("NVIDIA GeForce RTX 3090", [14.062] * 4),
        ]:
            with self.subTest(model):
                self.links(gpu_links(3, model, speeds))
                self.expect("nvlink.links", "pass")
                self.links(gpu_links(3, model, speeds[:-1] + [None]))
                self.expect("nvlink.links", "fail", f"{len(speeds) - 1}")
                self.links(gpu_links(3, model, [speed and speed / 2 for speed in speeds]))
                self.expect("nvlink.links", "fail", "slow links")

    def test_links_that_the_list_leaves_out_are_inactive(self):
        self.links(gpu_links(0, H100, [26.562] * 3 + [None] + [26.562] * 12))
        self.expect("nvlink.links", "fail", "15 of 18 links active; inactive: 3, 16, 17")

    def test_an_unknown_model_is_judged_by_its_peers(self):
        self.links(gpu_links(0, "NVIDIA Z9", [99] * 5), gpu_links(1, "NVIDIA Z9", [99] * 5))
        self.expect("nvlink.links", "pass")
        self.links(gpu_links(0, "NVIDIA Z9", [99] * 5), gpu_links(1, "NVIDIA Z9", [99, None, 99, 40, 99]))
        row = self.expect("nvlink.links", "fail", "GPU 1", "4 of 5")["table"][1]
        self.assertEqual((row["inactive"], row["slow"]), ([1], [3]))

    def test_the_configuration_beats_the_table(self):
        self.links(gpu_links(0, H100, [13] * 16))
        site = self.config("[nvlink]\nlinks_per_gpu = 16\nlink_speed = 13")
        self.expect("nvlink.links", "pass", options=site)
        self.links("")
        self.expect("nvlink.links", "fail", options=site)

    def test_all_inactive_depends_on_the_model(self):
        for model, status in [(A100_PCIE, "skip"), ("NVIDIA B200", "fail")]:
            self.links(*(gpu_header(i, model) + ALL_INACTIVE for i in range(2)))
            self.expect("nvlink.links", status)

    def test_gpus_without_nvlink(self):
        for text in ["", gpu_header(0, "NVIDIA L4") + "Device does not have or support Nvlink\n"]:
            self.tool("nvidia-smi", {"nvlink -?": text, "-q -x": query(["NVIDIA L4"], "N/A", "N/A")})
            checks = self.doctor("--only", "nvlink,gpu.count", live=True)
            self.assertEqual([checks[name]["status"] for name in TOOL_CHECKS], ["skip"] * 3 + ["pass"])

    def test_a_gpu_that_the_list_leaves_out(self):
        for silent, more in [(1, {}), (3, {"-q -x": query([H100] * 4)})]:
            self.links(*(gpu_links(i, H100, [26.562] * 18) for i in range(4) if i != silent), **more)
            self.expect("nvlink.links", "fail", f"GPU {silent} ({H100}): 0 of 18")

    def test_pairs_are_no_mesh_and_a_loose_bridge_fails(self):
        pairs = {"topo -m": topology(4, lambda a, b: "NV12" if a // 2 == b // 2 else "SYS")}
        self.links(*(gpu_links(i, A100_PCIE, [25] * 12) for i in range(4)), **pairs)
        self.expect("nvlink.links", "pass", "0-1 (NV12), 2-3 (NV12)")
        self.links(*(gpu_links(i, A100_PCIE, [25] * 8 + [None] * 4) for i in range(4)), **pairs)
        self.expect("nvlink.links", "fail", "inactive: 8-11")


class Counters(NodeTest):
    live = True

    def test_any_error_fails_unless_it_is_tolerated(self):
        for name in ["CRC Errors", "Replay Errors", "Recovery Errors", "Malformed packet Errors",
                     "Tx discards", "Link recovery failed events", "Symbol Errors"]:
            self.tool("nvidia-smi", {"nvlink -e": gpu_counters(2, H100, 1, {name: 5})})
            self.expect("nvlink.errors", "fail", f"GPU 2: 5 {name} on link 0")
        self.expect("nvlink.errors", "pass", options=self.config("nvlink.tolerated_errors = 5"))
        self.expect("nvlink.errors", "fail", options=self.config("nvlink.tolerated_errors = 4"))

    def test_a_healthy_blackwell_link_counts_some_things(self):
        healthy = {"Tx packets": 9001, "Rx bytes": 123456, "Rx Errors": 0, "Effective Errors": 0,
                   "Effective BER": "15e-255", "FEC Errors - 0": 36000000000,
                   "Raw Errors Lane 0": 82, "Raw BER Total": 1037}
        self.tool("nvidia-smi", {"nvlink -e": gpu_counters(0, "NVIDIA B300", 18, healthy)})
        self.expect("nvlink.errors", "pass", "18 links")


class Fabric(NodeTest):
    live = True

    def test_the_fabric_manager_is_needed_only_with_a_switch(self):
        self.tool("nvidia-smi", {"-q -x": query(["NVIDIA H100 PCIe"] * 2, "Not Started", "N/A")})
        self.assertEqual(self.expect("nvlink.fabric", "skip")["fix"], "")
        self.pci("0000:05:00.0", "0x10de", "0x068000")
        self.tool("nvidia-smi", {"-q -x": query([H100] * 8, "In Progress", "N/A")})
        self.expect("nvlink.fabric", "fail", "GPU 0-7", "nvidia-fabricmanager", "subnet manager")

    def test_health(self):
        for health, status in [("<summary>Healthy</summary><bandwidth>Full</bandwidth>", "pass"),
                               ("<bandwidth>Degraded</bandwidth>", "warn"),
                               ("<route_unhealthy>True</route_unhealthy>", "fail")]:
            self.tool("nvidia-smi", {"-q -x": query(["NVIDIA GB200"], health=health)})
            self.expect("nvlink.fabric", status)


class Count(NodeTest):
    live = True

    def test_against_the_configuration_and_the_bus(self):
        self.tool("nvidia-smi", h100_node(2))
        self.expect("gpu.count", "pass", options=self.config("[gpu]\ncount = 2"))
        self.expect("gpu.count", "fail", "expected 8", options=self.config("[gpu]\ncount = 8"))
        for number, driver in enumerate(["nvidia", "nvidia", "vfio-pci"]):
            self.pci(f"0000:0{number}:00.0", "0x10de", "0x030200", driver=driver)
        self.expect("gpu.count", "pass")
        self.pci("0000:09:00.0", "0x10de", "0x030200")
        self.expect("gpu.count", "fail", "0000:09:00.0")

    def test_a_lost_gpu(self):
        self.tool("nvidia-smi", {"*": ("Unable to determine the device handle: GPU is lost\n", 15)})
        self.expect("gpu.count", "fail", "lost")


class BrokenTool(NodeTest):
    def test_each_way_to_break_is_an_error(self):
        for body, word in [
            ("echo NVIDIA-SMI has failed; exit 9", "modprobe nvidia"), ("exit 12", "libnvidia-ml"),
            ("kill -SEGV $$", "signal 11"), ("exec yes", "too much output"),
            ("head -c 100000 /dev/urandom", "nothing that can be understood"),
            ("yes '<a>' | head -c 900000", "nothing that can be understood"),
        ]:
            with self.subTest(body):
                self.script("nvidia-smi", body)
                checks = self.doctor(live=True)
                for check_id in TOOL_CHECKS:
                    self.assert_check(checks[check_id], "error", word)

    def test_a_stalled_tool_is_ended_with_its_children(self):
        self.script("nvidia-smi", f"sleep 600 & echo $! >> {self.scratch}/pids; wait")
        checks = self.doctor("--timeout", "1", live=True)
        for check_id in TOOL_CHECKS:
            self.assert_check(checks[check_id], "error", "timed out")
        time.sleep(0.2)
        pids = (self.scratch / "pids").read_text().split()
        self.assertEqual((len(pids), list(filter(is_running, pids))), (4, []))

    def test_a_question_that_the_tool_does_not_know_is_a_skip(self):
        self.tool("nvidia-smi", {"nvlink -s": h100_node()["nvlink -s"]})
        checks = self.doctor(live=True)
        self.assertEqual([checks[name]["status"] for name in TOOL_CHECKS], ["pass", "skip", "skip", "pass"])

    def test_a_missing_tool_is_a_skip(self):
        checks = self.doctor(live=True)
        for check_id in TOOL_CHECKS:
            self.assert_check(checks[check_id], "skip")


class Paths(NodeTest):
    def two_gpus(self, control=0, size=4096):
        space = bytearray(4096)
        struct.pack_into("<I", space, 0x100, 0x0001 | 0x140 << 20)
        struct.pack_into("<IHH", space, 0x140, 0x000D, 0x1F, control)
        for number in range(2):
            bridge = f"0000:10:0{number}.0"
            self.at(f"/sys/devices/pci0000:00/{bridge}/config").write_bytes(space[:size])
            if not self.at(f"/sys/bus/pci/devices/0000:2{number}:00.0").exists():
                self.pci(f"0000:2{number}:00.0", "0x10de", "0x030200", above=[bridge])

    def test_acs(self):
        self.two_gpus(control=0x01)
        self.expect("gpu.acs", "pass")
        self.two_gpus(control=0x1D)
        self.expect("gpu.acs", "warn", "0000:10:00.0, 0000:10:01.0", "setpci")
        self.two_gpus(control=0x1D, size=64)
        self.expect("gpu.acs", "warn", "unknown")

    def test_iommu(self):
        self.two_gpus()
        self.write("/sys/bus/pci/devices/0000:20:00.0/iommu_group/type", "DMA-FQ\n")
        self.expect("gpu.acs", "warn", "iommu=pt")

    def test_each_route_to_peer_memory(self):
        self.two_gpus()
        self.expect("gpu.direct", "skip")
        self.hca("mlx5_0")
        for path in ["module/nvidia_peermem", "kernel/mm/memory_peers/nv_mem",
                     "kernel/mm/memory_peers/nv_mem_nc"]:
            self.expect("gpu.direct", "warn", "DMA-BUF", "modprobe nvidia_peermem")
            self.write(f"/sys/{path}/version", "1.0\n")
            self.expect("gpu.direct", "pass")
            self.at(f"/sys/{path}/version").unlink()

    def test_a_real_shm_of_dockers_size(self):
        self.two_gpus()
        for size, status, word in [("64m", "fail", "--shm-size"), ("1g", "pass", "1 GiB free of 1 GiB")]:
            prefix = self.mounted(f"mount -t tmpfs -o size={size} shm /dev/shm")
            checks = self.checks_of(self.detect("doctor", "--json", prefix=prefix))
            self.assert_check(checks["limits.shm"], status, word)

    def test_a_tree_tells_the_size_of_shm_in_its_mounts(self):
        self.write("/proc/mounts", "shm /dev/shm tmpfs rw,nosuid,size=65536k 0 0\n")
        self.expect("limits.shm", "warn", "64 MiB")


if __name__ == "__main__":
    unittest.main()
