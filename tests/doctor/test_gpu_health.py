"""What NVIDIA's and AMD's GPUs, their drivers and the kernel log say about their health."""

import subprocess
import time

import script_test
from node import LIB, NodeTest, is_running
from tool_output import H100, h100_node, query

WIDTH = "pci.pci_gpu_link_info.link_widths.current_link_width"
REASON = "clocks_event_reasons.clocks_event_reason_"
IDLE = {"performance_state": "P8"}


class QueryTest(NodeTest):
    live = True

    def second_gpu(self, change, model=H100):
        self.tool("nvidia-smi", {"-q -x": query([model] * 2, changes={1: change})})

    def judge(self, check_id, *cases):
        for change, status, word in cases:
            with self.subTest(change):
                self.second_gpu(change)
                self.expect(check_id, status, word)


class Health(QueryTest):
    def test_a_healthy_node_passes_each_check(self):
        self.gpus(8)
        self.tool("nvidia-smi", h100_node())
        checks = self.doctor("--only", "gpu", live=True)
        for name in ["driver", "count", "pcie", "memory", "recovery", "slowdown", "settings", "processes",
                     "fabricmanager"]:
            self.assert_check(checks["gpu." + name], "pass")

    def test_new_uncorrectable_errors_fail_and_old_ones_are_noted(self):
        self.judge(
            "gpu.memory",
            ({"ecc_errors.volatile.sram_uncorrectable_parity": 2}, "fail", "GPU 1 (0000:02:00.0): 2 uncorrectable"),
            ({"ecc_errors.volatile.double_bit.total": 1}, "fail", "nvidia-smi -r"),
            ({"ecc_errors.volatile.dram_correctable": 900}, "pass", "GPU 0, 1"),
            ({"ecc_errors.aggregate.dram_uncorrectable": 3, "remapped_rows.remapped_row_unc": 3}, "pass", "lifetime"),
            ({"ecc_errors.aggregate.sram_threshold_exceeded": "Yes"}, "fail", "replacement"),
            ({"remapped_rows.remapped_row_failure": "Yes"}, "fail", "replacement"),
            ({"remapped_rows.remapped_row_pending": "Yes"}, "warn", "pending"),
            ({"remapped_rows.row_remapper_histogram.row_remapper_histogram_none": "1 bank(s)"}, "warn", "spare row"),
            ({"ecc_errors.channel_repair_pending": "Yes"}, "warn", "repair is pending"),
            ({"retired_pages.pending_blacklist": "Yes"}, "warn", "retirement"),
            ({"retired_pages.double_bit_retirement.retired_count": 59}, "pass", "59 retired pages"),
            ({"retired_pages.double_bit_retirement.retired_count": 60}, "fail", "60 retired pages"),
        )

    def test_a_corrupt_inforom_spoils_no_other_check(self):
        self.tool("nvidia-smi", {"-q -x": (query([H100]) + "WARNING: infoROM is corrupted at gpu 0000:01:00.0\n", 14)})
        self.expect("gpu.memory", "warn", "infoROM")
        self.expect("gpu.slowdown", "pass")

    def test_a_gpu_that_asks_for_a_reset_fails(self):
        self.judge(
            "gpu.recovery",
            ({"gpu_recovery_action": "Reset"}, "fail", "nvidia-smi -r"),
            ({"gpu_recovery_action": "Reboot"}, "fail", "asks for a reboot"),
            ({"gpu_recovery_action": "Drain P2P"}, "fail", "Drain P2P"),
            ({"gpu_recovery_action": "Drain and Reset"}, "warn", "drain"),
            ({"gpu_reset_status.reset_required": "Yes"}, "fail", "reset"),
            ({"temperature.gpu_temp": "GPU requires reset"}, "fail", "reset"),
            ({"gpu_reset_status.reset_required": "Requested functionality has been deprecated"}, "pass", "GPU 0, 1"),
        )

    def test_a_slowdown_is_judged_by_its_cause(self):
        self.judge(
            "gpu.slowdown",
            ({REASON + "hw_power_brake_slowdown": "Active"}, "fail", "power supplies"),
            ({"clocks_throttle_reasons.clocks_throttle_reason_hw_thermal_slowdown": "Active"}, "fail", "too hot"),
            ({REASON + "hw_slowdown": "Active"}, "warn", "again"),
            ({REASON + "sw_thermal_slowdown": "Active"}, "warn", "airflow"),
            ({REASON + "sw_thermal_slowdown": "Active", **IDLE}, "pass", "GPU 0, 1"),
            ({REASON + "sw_power_cap": "Active"}, "pass", "GPU 0, 1"),
        )

    def test_settings_below_a_like_gpus_warn(self):
        self.judge(
            "gpu.settings",
            ({"ecc_mode.current_ecc": "Disabled"}, "warn", "ECC is off"),
            ({"gpu_power_readings.current_power_limit": "350.00 W"}, "warn", "350 W"),
            ({"fb_memory_usage.total": "65000 MiB"}, "warn", "65000 MiB"),
            ({"vbios_version": "96.00.30.00.01"}, "warn", "VBIOS"),
            ({"product_name": "NVIDIA T4", "ecc_mode.current_ecc": "Disabled"}, "pass", "GPU 0, 1"),
        )
        self.second_gpu({"vbios_version": "95.02.18.80.53"}, "NVIDIA GeForce RTX 4090")
        self.expect("gpu.settings", "pass")

    def test_a_process_is_left_over_once_it_has_ended_or_if_the_site_expects_none(self):
        with subprocess.Popen(["sleep", "600"]) as process:
            self.second_gpu({"processes.process_info.pid": process.pid, "processes.process_info.type": "C"})
            try:
                self.expect("gpu.processes", "pass", f"in use by process {process.pid}")
                self.expect("gpu.processes", "fail", options=self.config("gpu.expect_idle = true"))
            finally:
                process.kill()
            while is_running(process.pid):
                time.sleep(0.01)
            self.expect("gpu.processes", "warn", "after its end")


class Lanes(QueryTest):
    def test_a_narrower_link_than_a_like_gpus_warns_unless_idle(self):
        self.judge(
            "gpu.pcie",
            ({WIDTH: "8x"}, "warn", "0000:02:00.0 is x8 of x16"),
            ({WIDTH: "8x", **IDLE}, "pass", "idle"),
            ({"pci.pci_gpu_link_info.pcie_gen.current_link_gen": 1}, "pass", "2 GPUs at x16"),
            ({"pci.pci_gpu_link_info.pcie_gen.max_link_gen": 3}, "warn", "generation 3"),
            ({WIDTH: "1x", "c2c_mode": "Enabled"}, "pass", "1 GPU"),
        )

    def test_a_lone_card_may_be_wired_with_half_its_lanes(self):
        for model, width, status in [("Tesla T4", "8x", "pass"), ("Tesla T4", "4x", "warn"), (H100, "8x", "warn")]:
            self.tool("nvidia-smi", {"-q -x": query([model], changes={0: {WIDTH: width}})})
            self.expect("gpu.pcie", status)

    def test_only_a_desktops_gpu_idles_on_a_quarter_of_its_lanes(self):
        for model, ecc, status in [("NVIDIA L4", "Enabled", "warn"), ("NVIDIA GeForce RTX 3060", "N/A", "pass")]:
            self.tool("nvidia-smi", {"-q -x": query([model], changes={0: {WIDTH: "2x", "ecc_mode.current_ecc": ecc, **IDLE}})})
            self.expect("gpu.pcie", status)


class Driver(NodeTest):
    def test_a_gpu_under_another_driver_fails_unless_it_is_for_the_screen(self):
        self.expect("gpu.driver", "skip")
        self.pci("0000:40:00.0", "0x10de", "0x030000", driver="nouveau")
        self.expect("gpu.driver", "skip", "display card")
        self.gpus(2)
        self.expect("gpu.driver", "pass", "2 GPUs")
        self.pci("0000:41:00.0", "0x10de", "0x030200", driver="nouveau")
        self.expect("gpu.driver", "fail", "nouveau driver holds 0000:41:00.0")

    def test_the_module_and_the_library_differ(self):
        self.gpus(1)
        self.library(f"{LIB}/libnvidia-ml.so.570.86.15")
        self.link(f"{LIB}/libnvidia-ml.so.1", f"{LIB}/libnvidia-ml.so.570.86.15")
        for version, status in [("570.86.15", "pass"), ("550.54.15", "fail")]:
            self.write("/proc/driver/nvidia/version", f"NVRM version: NVIDIA UNIX x86_64 Kernel Module  {version}  Tue\n")
            self.expect("gpu.driver", status)
        self.live = True
        self.tool("nvidia-smi", {"*": ("Failed to initialize NVML: Driver/library version mismatch\n", 18)})
        self.expect("gpu.driver", "fail", "mismatch", "reboot")

    def test_the_driver_is_too_old_for_the_cuda_in_use(self):
        self.gpus(1)
        self.write("/proc/driver/nvidia/version", "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.15  Tue\n")
        for release, code in (("12.8", 12080), ("13.0", 13000)):
            self.write(f"/usr/local/cuda-{release}/include/cuda.h", f"#define CUDA_VERSION {code}\n")
        self.expect("gpu.cuda", "skip", "no CUDA toolkit or torch is in use")
        self.env["CUDA_HOME"] = "/usr/local/cuda-12.8"
        self.expect("gpu.cuda", "pass", "runs CUDA 12.8")
        self.env["CUDA_HOME"] = "/usr/local/cuda-13.0"
        self.expect("gpu.cuda", "fail", "needs CUDA 13.0", "runs CUDA 12 at most")
        self.library(f"{LIB}/libcuda.so.580.65.06")
        self.link(f"{LIB}/libcuda.so.1", f"{LIB}/libcuda.so.580.65.06")
        self.expect("gpu.cuda", "pass", "the driver 580.65.06")


class FabricManager(NodeTest):
    def setUp(self):
        super().setUp()
        self.gpus(8)
        self.expect("gpu.fabricmanager", "skip", "no NVSwitch")
        self.pci("0000:50:00.0", "0x10de", "0x068000")

    def test_its_process_is_looked_for_where_all_can_be_seen(self):
        self.expect("gpu.fabricmanager", "skip", "hidden")
        self.write("/proc/2/comm", "kthreadd\n")
        self.expect("gpu.fabricmanager", "fail", "nvidia-fabricmanager")
        self.write("/proc/812/comm", "nv-fabricmanage\n")
        self.expect("gpu.fabricmanager", "pass")

    def test_systemd_and_the_gpus_tell_too(self):
        self.live = True
        for service, state, status in [("active", "N/A", "pass"), ("failed", "N/A", "fail"),
                                       ("active", "In Progress", "fail"), ("inactive", "Completed", "pass")]:
            self.tool("systemctl", {"is-active nvidia-fabricmanager": service + "\n"})
            self.tool("nvidia-smi", {"-q -x": query([H100] * 8, state)})
            self.expect("gpu.fabricmanager", status)


def xid(code, text):
    return f"NVRM: Xid (PCI:0000:02:00): {code}, pid=77, name=train, {text}"


class KernelLog(NodeTest):
    def test_codes_are_told_apart(self):
        self.gpus(2)
        self.expect("gpu.xid", "skip", "needs root")
        uncontained = xid(95, "Uncontained: FBHUB")
        switch = "nvidia-nvswitch1: SXid (PCI:0000:c5:00.0): 11001, {}, Link 4 ingress invalid command"
        for lines, status, word in [
            (["eth0: link up"], "pass", "no standing fault"),
            ([xid(31, "MMU Fault")] * 3, "pass", "Xid 31 at 0000:02:00: MMU Fault (3 times)"),
            ([xid(94, "Contained")], "warn", "Xid 94"),
            ([uncontained], "fail", "nvidia-smi -r"),
            ([uncontained, xid(154, "GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)")], "pass", "95"),
            ([uncontained, "NVRM: loading NVIDIA UNIX Open Kernel Module"], "pass", "95"),
            ([xid(154, "GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)")], "fail", "154"),
            (["NVRM: GPU 0000:02:00.0: GPU has fallen off the bus."], "fail", "Xid 79 at 0000:02:00"),
            ([xid(145, "RLW_RXPIPE Nonfatal XC0 i0 Link 00")], "pass", "145"),
            ([xid(149, "NETIR_LINK_EVT Fatal XC0 i0 Link 08")], "fail", "149"),
            ([switch.format("Non-fatal")], "pass", "SXid 11001"), ([switch.format("Fatal")], "fail", "SXid 11001"),
        ]:
            with self.subTest(lines):
                self.write("/dev/kmsg", "".join(f"4,{n},1000,-;{line}\n" for n, line in enumerate(lines)))
                self.expect("gpu.xid", status, word)

    def test_a_gpu_that_was_reset_only_warns_and_a_capture_holds_no_other_line(self):
        self.live = True
        self.tool("nvidia-smi", h100_node(2))
        self.tool("dmesg", {"*": f"[ 1.0] a private matter\n[ 2.0] {xid(119, 'Timeout')}\n"})
        self.expect("gpu.xid", "warn", "no reset now")
        self.detect("capture", "node.capture", prefix=self.mounted())
        capture = (self.scratch / "node.capture").read_text()
        self.assertEqual(("Timeout" in capture, "private matter" in capture), (True, False))


class Amd(NodeTest):
    def board(self, count):
        gpus = [self.pci(f"0000:1{n}:00.0", "0x1002", "0x120000", "0x74a1", "amdgpu") for n in range(count)]
        for number, gpu in enumerate(gpus):
            links = " ".join("00" if peer == number else "01" for peer in range(count))
            self.attributes(gpu, xgmi_num_links=links, current_link_width=16, max_link_width=16)
            self.attributes(gpu + "/xgmi_hive_info", xgmi_hive_id=77)
            self.attributes(gpu + "/ras", umc_err_count="ue: 0\nce: 12", gpu_vram_bad_pages="0x00000001 : 0x00001000 : R")
        return gpus

    def test_a_healthy_board_beside_a_display(self):
        self.board(8)
        self.pci("0000:03:00.0", "0x1002", "0x030000", "0x164e", "amdgpu")
        for name in ["driver", "ras", "xgmi", "pcie"]:
            self.expect("gpu." + name, "pass")
        self.expect("gpu.count", "pass", "8 AMD GPUs", options=self.config("gpu.count = 8"))
        self.expect("gpu.count", "skip", options=self.config("gpu.count = 0"))

    def test_a_gpu_is_missing_or_has_no_driver(self):
        self.board(7)
        self.expect("gpu.count", "warn", "boards of 8")
        self.expect("gpu.count", "fail", "expected 8", options=self.config("gpu.count = 8"))
        self.pci("0000:19:00.0", "0x1002", "0x120000", "0x74a1")
        self.expect("gpu.driver", "fail", "no driver holds 0000:19:00.0")

    def test_each_fault_of_one_gpu(self):
        gpu = self.board(4)[2]
        for file, text, check_id, status in [
            ("ras/umc_err_count", "ue: 1\nce: 0", "gpu.ras", "fail"), ("ras/aca_gfx", "ue: 0\nce: 0\nde: 2", "gpu.ras", "warn"),
            ("ras/umc_err_count", "Query currently inaccessible", "gpu.ras", "error"),
            ("ras/gpu_vram_bad_pages", "0x00000002 : 0x00001000 : P", "gpu.ras", "warn"),
            ("ras/gpu_vram_bad_pages", "0x00000002 : 0x00001000 : F", "gpu.ras", "fail"),
            ("xgmi_num_links", "01 00 00 01", "gpu.xgmi", "fail"), ("xgmi_hive_info/xgmi_hive_id", "", "gpu.xgmi", "fail"),
            ("current_link_width", "8", "gpu.pcie", "warn"),
        ]:
            with self.subTest(file=file, text=text):
                place = self.at(f"{gpu}/{file}")
                healthy = place.read_text() if place.exists() else ""
                place.write_text(text + "\n")
                self.expect(check_id, status, "0000:12:00.0")
                place.write_text(healthy)


if __name__ == "__main__":
    script_test.main()
