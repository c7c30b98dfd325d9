import struct
import time

import script_test
from node import NodeTest, is_running
from tool_output import (ALL_INACTIVE, H100, gpu_counters, gpu_header, gpu_links, h100_node, query,
                         topology)

TOOL_CHECKS = ["nvlink.links", "nvlink.errors", "nvlink.fabric", "gpu.count"]
A100_PCIE = "NVIDIA A100-PCIE-40GB"


class Links(NodeTest):
    live = True

    def links(self, *gpus, **more):
        self.tool("nvidia-smi", {"nvlink -s": "".join(gpus), **more})

    def test_a_healthy_node_passes_with_its_tables(self):
        self.tool("nvidia-smi", h100_node())
        checks = self.doctor(live=True)
        for check_id in TOOL_CHECKS:
            self.assert_check(checks[check_id], "pass")
        self.assertEqual(checks["nvlink.links"]["capabilities"], [{
            "gpus": list(range(8)), "capability": "P2P is supported", "true_on_links": list(range(18)),
            "false_on_links": []}])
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

    def test_an_unknown_model_without_any_link_is_judged_by_its_board(self):
        silent = [gpu_header(i, "NVIDIA Z9") + ALL_INACTIVE for i in range(2)]
        self.links(*silent)
        self.expect("nvlink.links", "warn", "all links are inactive")
        self.expect("nvlink.links", "skip", options=self.config("nvlink.links_per_gpu = 0"))
        self.links(*silent, **{"-q -x": query(["NVIDIA Z9"] * 2)})
        self.expect("nvlink.links", "fail", "all links are inactive")
        self.links(*silent)
        self.pci("0000:05:00.0", "0x10de", "0x068000")
        self.expect("nvlink.links", "fail")

    def test_mig_and_virtual_gpus_have_their_links_off(self):
        mode = "gpu_virtualization_mode.virtualization_mode"
        for count, change, word in [(2, {"mig_mode.current_mig": "Enabled"}, "MIG"), (2, {mode: "VGPU"}, "vGPU"),
                                    (1, {mode: "Pass-Through"}, "no peer")]:
            self.links(*(gpu_header(i, H100) + ALL_INACTIVE for i in range(count)),
                       **{"-q -x": query([H100] * count, changes={0: change, 1: change})})
            self.expect("nvlink.links", "skip", word)

    def test_links_to_a_mig_peer_are_off_only_without_a_switch(self):
        details = query([H100] * 2, "N/A", changes={1: {"mig_mode.current_mig": "Enabled"}})
        self.links(gpu_links(0, H100, [26.562] * 12), gpu_header(1, H100) + ALL_INACTIVE, **{"-q -x": details})
        self.expect("nvlink.links", "pass")
        self.pci("0000:05:00.0", "0x10de", "0x068000")
        self.expect("nvlink.links", "fail", "12 of 18")

    def test_a_jobs_only_gpu_has_peers_on_the_bus(self):
        self.gpus(8)
        self.links(gpu_header(0, H100) + ALL_INACTIVE)
        self.expect("nvlink.links", "fail", "0 of 18")

    def test_gpus_without_nvlink_are_skipped(self):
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

    def test_a_degraded_fabric_warns_and_an_unhealthy_one_fails(self):
        for name, value, status in [("summary", "Healthy", "pass"), ("bandwidth", "Degraded", "warn"),
                                    ("route_unhealthy", "True", "fail")]:
            self.tool("nvidia-smi", {"-q -x": query(["NVIDIA GB200"], changes={0: {f"fabric.health.{name}": value}})})
            self.expect("nvlink.fabric", status)


class Count(NodeTest):
    live = True

    def test_a_card_for_the_screen_does_not_hide_a_missing_module(self):
        self.gpus(8)
        for models in [["NVIDIA T4", *[H100] * 7], [*[H100] * 7, "NVIDIA T4"]]:
            self.tool("nvidia-smi", {"-q -x": query(models)})
            self.expect("gpu.count", "warn", "7 GPUs of a kind that comes on boards of 8")

    def test_against_the_configuration_and_the_bus(self):
        self.tool("nvidia-smi", h100_node(2))
        self.expect("gpu.count", "pass", options=self.config("[gpu]\ncount = 2"))
        self.expect("gpu.count", "fail", "expected 8", options=self.config("[gpu]\ncount = 8"))
        for number, driver in enumerate(["nvidia", "nvidia", "vfio-pci"]):
            self.pci(f"0000:0{number}:00.0", "0x10de", "0x030200", driver=driver)
        self.expect("gpu.count", "pass")
        self.pci("0000:09:00.0", "0x10de", "0x030200")
        self.expect("gpu.count", "fail", "0000:09:00.0")

    def test_a_lost_gpu_fails(self):
        self.tool("nvidia-smi", {"*": ("Unable to determine the device handle: GPU is lost\n", 15)})
        self.expect("gpu.count", "fail", "lost")

    def test_a_lost_gpu_that_the_tool_exits_0_for(self):
        self.env["PBS_JOBID"] = "7.head"
        for output in ["Unable to determine the device handle for GPU1: 0000:02:00.0: Unknown Error\n" + query([H100]),
                       query([H100] * 2, changes={1: {"temperature.gpu_temp": "GPU is lost"}})]:
            self.tool("nvidia-smi", {"-q -x": output})
            self.expect("gpu.count", "fail", "lost", "0000:02:00.0")

    def test_a_share_is_a_fault_only_outside_jobs_and_containers(self):
        self.gpus(8)
        self.tool("nvidia-smi", h100_node(2))
        self.expect("gpu.count", "fail", "PCI shows 8 GPUs and nvidia-smi 2")
        for name in ["SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID", "APPTAINER_CONTAINER", "container"]:
            self.env = {"PATH": self.bin, name: "1"}
            self.expect("gpu.count", "pass", "2 GPUs", options=self.config("gpu.count = 8"))
        self.expect("gpu.count", "fail", "expected 16", options=self.config("gpu.count = 16"))

    def test_slurm_says_how_large_the_share_is(self):
        self.gpus(8)
        self.tool("nvidia-smi", h100_node(2))
        self.env.update(SLURM_JOB_ID=1, SLURM_GPUS_ON_NODE=4)
        self.expect("gpu.count", "fail", "Slurm gave this job 4 GPUs")
        self.env["SLURM_GPUS_PER_TASK"] = 2
        self.expect("gpu.count", "pass")

    def test_no_devices_is_no_fault_in_a_job_or_on_a_node_without_gpus(self):
        def statuses():
            return {check["status"] for check in self.doctor("--only", "gpu,nvlink", live=True).values()}

        self.tool("nvidia-smi", {"*": ("NVIDIA-SMI has failed\n", 9)})
        self.pci("0000:00:00.0", "0x8086")
        self.assertEqual(statuses(), {"skip"})
        self.gpus(2)
        self.tool("nvidia-smi", {"*": ("No devices were found\n", 6)})
        self.assertIn("fail", statuses())
        self.env["LSB_JOBID"] = 1
        self.assertEqual(statuses(), {"pass", "skip"})

    def test_a_gap_on_a_board_of_eight(self):
        self.live = False
        self.gpus(7)
        self.expect("gpu.count", "pass")
        self.pci("0000:50:00.0", "0x10de", "0x068000")
        self.expect("gpu.count", "fail", "boards of 8")
        self.expect("gpu.count", "pass", options=self.config("gpu.count = 7"))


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
        self.assertEqual((len(pids), list(filter(is_running, pids))), (5, []))

    def test_a_question_that_the_tool_does_not_know_is_a_skip(self):
        self.tool("nvidia-smi", {"nvlink -s": h100_node()["nvlink -s"]})
        checks = self.doctor(live=True)
        self.assertEqual([checks[name]["status"] for name in TOOL_CHECKS], ["pass", "skip", "skip", "pass"])

    def test_a_missing_tool_is_a_skip(self):
        checks = self.doctor(live=True)
        for check_id in TOOL_CHECKS:
            self.assert_check(checks[check_id], "skip")


class Paths(NodeTest):
    ROOT_PORT = "0000:00:01.0"

    def bridge(self, path, port_type, control, size):
        space = bytearray(4096)
        space[0x34], space[0x40], space[0x42] = 0x40, 0x10, port_type << 4
        struct.pack_into("<I", space, 0x100, 0x0001 | 0x140 << 20)
        struct.pack_into("<IHH", space, 0x140, 0x000D, 0x1F, control)
        self.at(f"/sys/devices/pci0000:00/{path}/config").write_bytes(space[:size])

    def two_gpus(self, control=0, size=4096, root_control=0x1D):
        self.bridge(self.ROOT_PORT, 4, root_control, size)
        for number in range(2):
            bridge = f"{self.ROOT_PORT}/0000:10:0{number}.0"
            self.bridge(bridge, 6, control, size)
            if not self.at(f"/sys/bus/pci/devices/0000:2{number}:00.0").exists():
                self.pci(f"0000:2{number}:00.0", "0x10de", "0x030200", above=[bridge])

    def test_acs_redirection_warns_and_needs_root_to_be_seen(self):
        self.two_gpus(control=0x01)
        self.expect("gpu.acs", "pass")
        self.two_gpus(control=0x1D)
        self.expect("gpu.acs", "warn", "0000:10:00.0, 0000:10:01.0", "setpci")
        self.two_gpus(control=0x1D, size=64)
        self.expect("gpu.acs", "skip", "needs root")
        self.assertIn("needs root", self.detect("doctor", "--root", self.root).stdout)

    def test_data_direct_needs_acs_and_is_never_told_to_turn_it_off(self):
        self.two_gpus(control=0x15, root_control=0x1C)
        self.write("/sys/bus/pci/devices/0000:20:00.0/iommu_group/type", "DMA-FQ\n")
        self.expect("gpu.acs", "pass", "Data Direct")
        self.two_gpus(control=0x1D)
        self.write(f"/sys/devices/pci0000:00/{self.ROOT_PORT}/vendor", "0x10de\n")
        self.expect("gpu.acs", "skip", "rdma_topo")
        self.pci("0000:30:00.0", "0x15b3", "0x080100", device="0x2100")
        self.assertNotIn("setpci", self.expect("gpu.acs", "warn", "rdma_topo check")["fix"])

    def test_virtual_machines_need_acs(self):
        self.two_gpus(control=0x1D)
        self.write("/proc/cpuinfo", "flags : fpu hypervisor\n")
        self.expect("gpu.acs", "skip", "virtual machine")
        self.write("/proc/cpuinfo", "flags : fpu\n")
        self.pci("0000:30:00.0", "0x10de", "0x030200", driver="vfio-pci")
        self.expect("gpu.acs", "skip", "virtual machine")

    def test_a_translating_iommu_warns(self):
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

    def test_dma_buf_takes_the_open_driver_and_a_recent_kernel(self):
        self.two_gpus()
        self.hca("mlx5_0")
        for kind, kernel, status in [("Open Kernel", "6.8.0-41", "pass"), ("Open Kernel", "5.4.0", "warn"),
                                     ("x86_64 Kernel", "6.8.0-41", "warn")]:
            self.write("/proc/driver/nvidia/version", f"NVRM version: NVIDIA UNIX {kind} Module  570.86.15  Build\n")
            self.write("/proc/sys/kernel/osrelease", kernel + "\n")
            self.expect("gpu.direct", status, "DMA-BUF")

    def test_shm_is_judged_by_the_gpus_that_a_container_has(self):
        self.two_gpus()
        self.write("/proc/mounts", "shm /dev/shm tmpfs rw,size=65536k 0 0\n")
        self.write("/.dockerenv")
        for number, status in enumerate(["warn", "fail"]):
            self.write(f"/dev/nvidia{number}")
            self.expect("limits.shm", status)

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
    script_test.main()
