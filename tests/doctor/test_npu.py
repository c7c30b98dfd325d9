import json
import os
import unittest

import script_test
from node import NodeTest
from tool_output import npu_950_info, npu_info

ASCEND = "/usr/local/Ascend"


def chips(*healths):
    return npu_info([(card, "910B3", health, "0") for card, health in enumerate(healths)])


class Chips(NodeTest):
    live = True

    def test_each_layout_of_the_table(self):
        for header, rows in [
            ("Chip", [(4, "910A", "OK", "0"), (5, "910A", "OK", "0")]),
            ("Chip    Device", [(96, "310", "OK", "0       2"), (96, "310", "OK", "1       3")]),
            ("Chip  Phy-ID", [(0, "Ascend910", "OK", "0     0"), (0, "Ascend910", "OK", "1     1")]),
        ]:
            self.tool("npu-smi", {"info": npu_info(rows, header)})
            self.expect("npu.driver", "pass", "24.1.0")
            self.expect("npu.health", "pass", "2 healthy chips")
            self.expect("npu.count", "pass", "2 NPUs")

    def test_the_950s_table_is_read(self):
        self.tool("npu-smi", {"info": npu_950_info(["OK", "OK", "Alarm"])})
        self.expect("npu.count", "pass", "3 NPUs")
        self.assertEqual(self.expect("npu.health", "fail", "NPU 2 chip 0")["table"][1],
                         {"npu": 1, "chip": 0, "model": "Ascend950DT", "health": "OK", "bus_id": "0000:01:00.0"})

    def test_the_list_counts_cards(self):
        table = npu_info([(card, "Ascend910", "OK", f"{chip}  {2 * card + chip}") for card in range(2) for chip in range(2)])
        self.tool("npu-smi", {"info": table, "info -l": "\tTotal Count   : 2\n"})
        self.expect("npu.count", "pass", "4 NPUs", "2 cards", options=self.config("[npu]\ncount = 4\ncards = 2"))
        self.expect("npu.count", "fail", "expected 8", options=self.config("npu.cards = 8"))
        self.tool("npu-smi", {"info": table, "info -l": "\tCard Count    : 3\n"})
        self.expect("npu.count", "fail", "counts 3 cards")

    def test_a_warning_warns_and_a_critical_chip_fails(self):
        self.tool("npu-smi", {"info": chips("OK", "Warning")})
        self.expect("npu.health", "warn", "NPU 1 chip 0")
        self.tool("npu-smi", {"info": chips("Critical", "Warning")})
        self.expect("npu.health", "fail", "Critical")

    def test_an_npu_that_only_pci_shows_fails(self):
        self.tool("npu-smi", {"info": chips("OK")})
        self.pci("0000:01:00.0", "0x19e5", device="0xd802")
        self.pci("0000:7d:00.0", "0x19e5", device="0xa222")  # a network card
        self.expect("npu.count", "pass")
        self.expect("npu.count", "fail", "expected 8", options=self.config("npu.count = 8"))
        self.pci("0000:02:00.0", "0x19e5", device="0xd802")
        self.expect("npu.count", "fail", "PCI shows 2 NPUs and npu-smi 1")
        self.env["ASCEND_VISIBLE_DEVICES"] = 0
        self.expect("npu.count", "pass", options=self.config("npu.count = 2"))

    def test_no_usable_device_fails_unless_none_was_given(self):
        self.tool("npu-smi", {"info": ("dcmi module initialize failed. ret is -8005\n", 187)})
        self.expect("npu.driver", "fail", "-8005")
        self.expect("npu.health", "error")
        self.env["ASCEND_VISIBLE_DEVICES"] = ""
        self.expect("npu.health", "skip", "given no NPU")

    def test_a_broken_tool_is_an_error(self):
        for body in ["sleep 600", "kill -ABRT $$", "exec yes '| 1 a | b | c |'", "echo hello"]:
            self.script("npu-smi", body)
            checks = self.doctor("--only", "npu", "--timeout", "0.5", live=True)
            for name in ["driver", "health", "count", "links"]:
                self.assert_check(checks["npu." + name], "error")

    def test_a_link_that_is_down_fails_and_a_sick_one_warns(self):
        self.tool("npu-smi", {"info": chips("OK", "OK")})
        self.expect("npu.links", "skip", "hccn_tool")
        healthy = {"* -link -g": "link status: UP\n", "* -net_health -g": "net health status: Init\n",
                   "* -ip -g": "ipaddr:192.0.2.20\nnetmask:255.255.255.0\n"}
        self.tool("hccn_tool", healthy)
        self.expect("npu.links", "pass", "2 links up")
        self.tool("hccn_tool", {"-i 1 -link -g": "link status: DOWN\n", **healthy})
        self.expect("npu.links", "fail", "NPU 1: the link is DOWN")
        self.tool("hccn_tool", {"-i 0 -net_health -g": "net health status: Receive timeout\n", **healthy})
        self.expect("npu.links", "warn", "Receive timeout")
        self.tool("hccn_tool", {"*": ("Permission denied\n", 1)})
        self.expect("npu.links", "skip", "needs root")


class Software(NodeTest):
    def setUp(self):
        super().setUp()
        self.pci("0000:01:00.0", "0x19e5", device="0xd801")
        self.write("/etc/ascend_install.info", f"UserName=root\r\nDriver_Install_Path_Param={ASCEND}/\r\n")
        self.write(f"{ASCEND}/driver/version.info", "Version=23.0.3\n")
        self.write(f"{ASCEND}/ascend-toolkit/set_env.sh")
        self.write(f"{ASCEND}/ascend-toolkit/latest/version.cfg",
                   "# version: 1.0\nruntime_running_version=[7.1.0.5.220:7.0.1]\n")
        self.at(ASCEND).chmod(0o755)

    @unittest.skipUnless(os.geteuid() == 0, "only root can make a directory that root owns")
    def test_a_foreign_owner_warns_and_a_closed_directory_fails(self):
        self.expect("npu.cann", "pass", "CANN 7.0.1")
        os.chown(self.at(ASCEND), 1000, 1000)
        self.expect("npu.cann", "warn", "chown")
        self.at(ASCEND).chmod(0o700)
        self.expect("npu.cann", "fail", "mode 700")

    def test_each_missing_file_is_named(self):
        self.expect("npu.driver", "pass", "23.0.3")
        for path in [f"{ASCEND}/ascend-toolkit/set_env.sh", f"{ASCEND}/driver/version.info",
                     "/etc/ascend_install.info"]:
            self.at(path).unlink()
            self.expect("npu.cann", "fail", os.path.basename(path))
        self.expect("npu.driver", "fail")

    def test_a_container_has_only_the_drivers_libraries(self):
        self.at("/etc/ascend_install.info").unlink()
        self.at(f"{ASCEND}/driver/version.info").unlink()
        self.write("/.dockerenv")
        self.write("/dev/davinci0")
        self.expect("npu.driver", "fail")
        self.write(f"{ASCEND}/driver/lib64/driver/libascend_hal.so")
        self.expect("npu.driver", "pass")
        self.expect("npu.cann", "pass")

    def test_docker_needs_the_ascend_runtime_as_its_default(self):
        self.expect("npu.runtime", "skip", "not installed")
        runtimes = {"runtimes": {"ascend": {"path": "ascend-docker-runtime"}}}
        for settings, status in [({}, "warn"), (runtimes, "warn"), ([], "error"),
                                 ({"default-runtime": "ascend"}, "fail"),
                                 ({"default-runtime": "ascend", **runtimes}, "pass")]:
            self.write("/etc/docker/daemon.json", json.dumps(settings))
            self.expect("npu.runtime", status)


if __name__ == "__main__":
    script_test.main()
