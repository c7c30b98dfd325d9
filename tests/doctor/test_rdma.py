import os
import shutil
import unittest

import script_test
from node import LIB, NodeTest

EMPTY = ":".join(["0000"] * 8)
LINK_LOCAL = "fe80:0000:0000:0000:0a00:27ff:fe12:3456"
IPV4 = "0000:0000:0000:0000:0000:ffff:c000:0207"
IPV6 = "2001:0db8:0000:0000:0000:0000:0000:0007"
USUAL_GIDS = {0: (LINK_LOCAL, 1), 1: (LINK_LOCAL, 2), 2: (IPV4, 1), 3: (IPV4, 2), 4: (EMPTY, 0)}
DOWN = {"state": "1: DOWN", "physical": "2: Polling"}
DISABLED = {"state": "1: DOWN", "physical": "3: Disabled"}
UNMANAGED = {"state": "2: INIT"}


class Devices(NodeTest):
    def test_sysfs_shows_a_card_and_dev_does_not(self):
        self.hca("mlx5_0")
        self.hca("mlx5_1")
        self.expect("rdma.devices", "pass", "mlx5_0, mlx5_1")
        self.at("/dev/infiniband/uverbs1").unlink()
        self.expect("rdma.devices", "warn", "mlx5_1: /dev/infiniband/uverbs1 is absent")
        shutil.rmtree(self.at("/dev/infiniband"))
        self.expect("rdma.devices", "fail", "--device=/dev/infiniband")

    def test_a_container_may_be_given_only_some(self):
        self.hca("mlx5_0")
        self.hca("mlx5_1", **DOWN)
        self.at("/dev/infiniband/uverbs1").unlink()
        self.write("/.dockerenv")
        self.expect("rdma.devices", "pass", "uverbs1 is absent")
        self.expect("rdma.ports", "pass")

    def test_management_sub_devices_are_left_out(self):
        card = self.hca("mlx5_0") + "/../../.."
        for name in ["smi0", "planes"]:
            self.attributes(f"{card}/{name}/ports/1", state="2: INIT", link_layer="InfiniBand")
            self.link(f"/sys/class/infiniband/{name}", os.path.normpath(f"{card}/{name}"))
            self.at(f"{card}/{name}/device").symlink_to("../..")
        self.assertEqual(self.expect("rdma.devices", "pass")["findings"], ["can open mlx5_0"])
        self.assertEqual(len(self.expect("rdma.ports", "pass")["table"]), 1)

    def test_like_adapters_have_like_firmware(self):
        self.hca("mlx5_0")
        self.write(self.hca("mlx5_1", board="MT_STORAGE") + "/../../fw_ver", "28.2.2\n")
        self.write(self.hca("mlx5_5") + "/../../fw_ver", "22.1.1\n")
        self.expect("rdma.firmware", "pass")
        self.write(self.hca("mlx5_2") + "/../../fw_ver", "28.1.1\n")
        self.expect("rdma.firmware", "warn", "28.1.1 on mlx5_2")

    def test_an_ordinary_ethernet_card_needs_no_rdma_setup(self):
        def statuses(*options):
            return {check["status"] for check in self.doctor("--only", "rdma,limits.memlock", *options).values()}

        port = self.hca("irdma0", driver="ice", layer="Ethernet", rate=25, **DISABLED)
        self.write("/proc/self/limits", "Max locked memory  65536  65536  bytes\n")
        self.assertEqual(statuses(), {"pass", "skip"})
        self.assertIn("fail", statuses(*self.config("rdma.active_ports = 1")))
        self.attributes(port, state="4: ACTIVE")
        self.assertNotIn("fail", statuses())
        self.attributes(port, rate="100 Gb/sec")
        self.assertIn("fail", statuses())

    def test_denied_is_not_absent(self):
        self.hca("mlx5_0")
        self.at("/dev/infiniband/uverbs0").chmod(0)
        powerless = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
        finished = self.detect("doctor", "--json", "--root", self.root, prefix=powerless)
        self.assert_check(self.checks_of(finished)["rdma.devices"], "fail", "permission denied")

    def test_an_adapter_without_its_driver(self):
        self.expect("rdma.devices", "skip")
        self.pci("0000:3b:00.0", "0x15b3", "0x020700")
        self.expect("rdma.devices", "warn", "modprobe")
        self.hca("mlx5_0")
        self.expect("rdma.devices", "warn", "no driver holds the InfiniBand adapter at 0000:3b:00.0")


class Ports(NodeTest):
    def test_three_diagnoses_beside_an_active_port(self):
        self.hca("mlx5_0")
        self.hca("mlx5_1", **DOWN)
        self.hca("mlx5_2", **DISABLED)
        self.expect("rdma.ports", "warn", "mlx5_1:1 is down", "mlx5_2:1 is disabled")
        self.expect("rdma.ports", "pass", options=self.config("rdma.active_ports = 1"))
        self.hca("mlx5_3", **UNMANAGED)
        self.expect("rdma.ports", "warn", "mlx5_3:1 has a link, but no subnet manager")

    def cards(self, *groups):
        """A group is a link layer and, for each card, a letter for each function: u is up, d is down."""
        shutil.rmtree(self.at("/sys"))
        for kind, (layer, cards) in enumerate(groups):
            for card, functions in enumerate(cards.split()):
                for function, state in enumerate(functions):
                    self.hca(f"mlx5_{kind}{card}{function}", layer=layer, board=f"MT_{kind}",
                             address=f"0000:9{kind}:0{card}.{function}", **(DOWN if state == "d" else {}))

    def test_down_ports_are_judged_by_the_nodes_other_adapters(self):
        ib, ethernet = "InfiniBand", "Ethernet"
        for status, *groups in [
            ("pass", (ib, "ud ud ud ud")), ("pass", (ib, "ud du")), ("warn", (ib, "uu uu uu ud")),
            ("warn", (ib, "ud ud ud dd")), ("fail", (ib, "d d d d"), (ethernet, "uu")),
            ("fail", (ib, "d"), (ethernet, "uu")), ("fail", (ethernet, "d d d d"), (ib, "u")),
            ("pass", (ib, "u"), (ethernet, "dd")), ("pass", (ethernet, "u u u u"), (ib, "dd dd")),
            ("pass", (ib, "u u u u"), (ethernet, "ud dd")),
        ]:
            with self.subTest(groups):
                self.cards(*groups)
                self.expect("rdma.ports", status)

    def test_an_ordinary_user_knows_nvswitch_management_by_its_four_functions(self):
        self.hca("mlx5_9", **DOWN)
        for function in range(4):
            port = self.hca(f"mlx5_{function}", rate=100, board="MT_BRIDGE", address=f"0000:05:00.{function}")
            self.write(port + "/../../../../device", "0x1021\n")
        self.expect("rdma.ports", "fail", "no port is active", "only manage NVSwitch")

    def test_a_few_link_errors_pass_and_many_warn(self):
        port = self.hca("mlx5_0")
        self.expect("rdma.errors", "skip")
        few = {"link_downed": 2, "symbol_error": 40, "port_rcv_errors": 14, "link_error_recovery": 1}
        self.attributes(port + "/counters", **few)
        self.expect("rdma.errors", "pass", "symbol_error: 40 on mlx5_0:1")
        self.expect("rdma.errors", "warn", options=self.config("rdma.tolerated_errors = 0"))
        for name, count in [("link_downed", 30), ("symbol_error", 65535), ("link_error_recovery", 255)]:
            self.attributes(port + "/counters", **{**few, name: count})
            self.expect("rdma.errors", "warn", f"mlx5_0:1: {name} is {count}")

    def test_a_degraded_pcie_link_warns_unless_the_slot_explains_it(self):
        card = self.hca("mlx5_0", rate=200) + "/../../../.."
        self.expect("rdma.pcie", "skip")
        self.attributes(card, max_link_width=16, max_link_speed="16.0 GT/s PCIe")
        for width, speed, slot_width, slot_speed, status in [
            (16, 16, 16, 32, "pass"), (8, 16, 16, 16, "warn"), (16, 8, 16, 16, "warn"), (16, 8, 16, 8, "pass"),
            (8, 16, 8, 16, "warn"), (16, 8, 0, 0, "warn"), (0, 0, 0, 0, "skip"),
        ]:
            self.attributes(card, current_link_width=width, current_link_speed=f"{speed}.0 GT/s PCIe")
            self.attributes(card + "/..", max_link_width=slot_width, max_link_speed=f"{slot_speed}.0 GT/s PCIe")
            with self.subTest(link=(width, speed), slot=(slot_width, slot_speed)):
                self.expect("rdma.pcie", status)

    def test_no_active_port_fails(self):
        self.hca("ibp1s0", **DOWN)
        self.hca("ibp2s0", **UNMANAGED)
        self.expect("rdma.ports", "fail", "no port is active", "cable", "opensm")

    def test_slower_than_its_peers_but_not_than_other_boards(self):
        self.hca("mlx5_0")
        self.hca("mlx5_1", rate=200, board="MT_STORAGE")
        self.expect("rdma.ports", "pass")
        self.hca("mlx5_2", rate=2.5)
        self.expect("rdma.ports", "warn", "mlx5_2:1 runs at 2.5 Gb/s")

    def test_the_site_expects_a_count_and_a_rate(self):
        self.hca("mlx5_0")
        self.hca("mlx5_1", rate=200, board="MT_STORAGE")
        for text, status in [("active_ports = 2", "pass"), ("active_ports = 3", "fail"),
                             ("port_rate = 400", "fail"),
                             ("active_ports = 1\nport_rate = 400", "pass"),
                             ("active_ports = 2\nport_rate = 400", "fail")]:
            with self.subTest(text):
                self.expect("rdma.ports", status, options=self.config("[rdma]\n" + text))

    def test_adapters_that_manage_nvswitch_are_no_fabric(self):
        port = self.hca("mlx5_0", rate=100)
        self.write(port + "/../../../../vpd", "SMDL=SW_MNG")
        self.hca("mlx5_1", rate=100, address="0000:80:00.1")
        self.expect("rdma.ports", "skip", "NVSwitch")

    def test_a_rate_may_be_unreadable_and_a_state_may_not(self):
        port = self.hca("mlx5_0")
        self.at(port + "/rate").unlink()
        self.expect("rdma.ports", "pass")
        self.at(port + "/state").unlink()
        os.mkfifo(self.at(port + "/state"))
        self.expect("rdma.ports", "error", "state")

    @unittest.skipUnless(os.geteuid() == 0, "only root may make the mount that blocks")
    def test_a_blocked_read_is_an_error_and_the_rest_is_kept(self):
        port = self.hca("mlx5_0")
        self.hca("mlx5_1")
        # Nobody serves this mount, so whatever touches it blocks.
        block = ["exec 7<>/dev/fuse", "mount -i -c -t fuse -o fd=7,rootmode=100000,user_id=0,"
                 f"group_id=0 stuck {port}/state"]
        for where in [[], ["--root", "/sys/.."]]:
            finished = self.detect("doctor", "--json", "--timeout", "1", *where,
                                   prefix=self.mounted(*block))
            checks = self.checks_of(finished)
            self.assert_check(checks["rdma.ports"], "error", "timed out")
            self.assertNotEqual(checks["system.disk"]["status"], "error")
            if not where:
                self.assertEqual([row["port"] for row in checks["rdma.ports"]["table"]], ["mlx5_1:1"])


class Providers(NodeTest):
    def install(self, abi, lib=LIB, etc="/etc", names=("mlx5", "efa")):
        versions = self.scratch / "versions"
        versions.write_text(f"IBVERBS_PRIVATE_{abi} {{ global: *; }};")
        self.library(f"{lib}/libibverbs.so.1",
                     f'const char *a = "{etc}/libibverbs.d", '
                     f'*b = "{lib}/libibverbs/lib%s-rdmav{abi}.so"; void enrol(void) {{}}',
                     "-Wl,-soname,libibverbs.so.1", f"-Wl,--version-script={versions}")
        for name in names:
            self.write(f"{etc}/libibverbs.d/{name}.driver", f"driver {name}\n")
            self.library(f"{lib}/libibverbs/lib{name}-rdmav{abi}.so",
                         "void enrol(void); void start(void) { enrol(); }",
                         self.at(f"{lib}/libibverbs.so.1"))

    def test_no_library_is_a_fault_only_with_a_device(self):
        self.expect("rdma.providers", "skip")
        self.hca("mlx5_0")
        self.expect("rdma.providers", "fail", "libibverbs1", "headers are not needed")
        self.install(34, lib="/opt/verbs")
        self.env["NCCL_IBVERBS_LIB"] = "/opt/verbs/libibverbs.so.1"
        self.expect("rdma.providers", "pass")

    def test_the_driver_decides_which_provider_is_needed(self):
        self.hca("efa_lookalike")
        self.install(34)
        self.at(f"{LIB}/libibverbs/libefa-rdmav34.so").unlink()
        self.expect("rdma.providers", "pass", "not needed here: efa")
        self.at("/etc/libibverbs.d/mlx5.driver").unlink()
        self.expect("rdma.providers", "fail", "mlx5.driver")
        self.env["RDMAV_DRIVERS"] = "rxe:mlx5"
        self.expect("rdma.providers", "pass")
        self.at(f"{LIB}/libibverbs/libmlx5-rdmav34.so").unlink()
        self.expect("rdma.providers", "fail", "libmlx5-rdmav34.so", "ibverbs-providers")

    def test_intels_drivers_share_a_provider(self):
        self.install(34, names=("irdma",))
        for driver in ["ice", "i40e", "idpf"]:
            self.hca(f"roce_{driver}", driver=driver)
        self.expect("rdma.providers", "pass", "libirdma")

    def test_a_copied_tree_without_links(self):
        self.install(34, names=("efa", "siw"))
        self.attributes("/sys/class/infiniband/soft0", node_type="4: RNIC")
        self.expect("rdma.providers", "pass", "libsiw")
        self.attributes("/sys/class/infiniband/ibp1s0", node_type="1: CA")
        self.expect("rdma.providers", "warn", "does not name the driver")
        self.attributes("/sys/class/infiniband/ibp1s0/device", modalias="pci:v000015B3d0000101Bsv000015B3")
        self.expect("rdma.providers", "fail", "the mlx5 provider is missing")
        self.expect("rdma.devices", "fail", "modprobe ib_uverbs")
        self.attributes("/dev/infiniband", uverbs0="", uverbs1="")
        self.expect("rdma.devices", "pass")

    def test_library_and_provider_from_different_releases(self):
        self.hca("mlx5_0")
        self.install(34)
        self.install(57, names=())
        self.expect("rdma.providers", "fail", "another release", "one source")
        self.link(f"{LIB}/libibverbs/libmlx5-rdmav57.so", f"{LIB}/libibverbs/libmlx5-rdmav34.so")
        self.expect("rdma.providers", "fail", "needs IBVERBS_PRIVATE_34")

    def test_the_copy_that_loads_first_uses_its_own_directories(self):
        self.hca("mlx5_0")
        self.install(34)
        self.install(65, lib="/env/lib", etc="/env/etc", names=("efa",))
        self.expect("rdma.providers", "pass")
        for name, value in [("LD_LIBRARY_PATH", "/env/lib"), ("CONDA_PREFIX", "/env")]:
            self.env = {name: value}
            self.expect("rdma.providers", "fail", "/env/lib/libibverbs")
        self.install(65, lib="/env/lib", etc="/env/etc")
        self.expect("rdma.providers", "pass", "libmlx5-rdmav65.so")


class Efa(NodeTest):
    def test_the_plugin_is_off_the_loaders_path(self):
        self.hca("rdmap0s6", driver="efa", layer="Unknown")
        self.expect("rdma.efa", "skip", "without an NVIDIA GPU")
        self.gpus(1)
        self.expect("rdma.efa", "warn", "not installed")
        self.library("/opt/amazon/aws-ofi-nccl/lib/libnccl-net.so")
        self.library("/opt/amazon/efa/lib/libfabric.so.1")
        both = "/opt/amazon/aws-ofi-nccl/lib:/opt/amazon/efa/lib"
        self.expect("rdma.efa", "fail", both)
        self.expect("rdma.gid", "skip")
        self.expect("rdma.ports", "pass")
        self.env["LD_LIBRARY_PATH"] = both
        self.expect("rdma.efa", "pass")

    def test_plugins_are_named_and_loaded_as_nccl_does(self):
        self.hca("rdmap0s6", driver="efa", layer="Unknown")
        self.gpus(1)
        self.expect("nccl.plugin", "skip")
        self.library("/elsewhere/libhwloc.so.15", "", "-Wl,-soname,libhwloc.so.15")
        self.library(f"{LIB}/libfabric.so.1")
        self.library(f"{LIB}/libnccl-net-ofi.so")
        self.library(f"{LIB}/libnccl-net.so", "", "-Wl,--no-as-needed", self.at("/elsewhere/libhwloc.so.15"))
        self.expect("rdma.efa", "fail", "libhwloc.so.15")
        self.expect("nccl.plugin", "warn", "libhwloc.so.15")
        for value, efa, plugin in [("spcx,ofi", "pass", "pass"), ("libnccl-net-ofi.so", "pass", "pass"),
                                   (f"{LIB}/libnccl-net-ofi.so", "pass", "pass"), ("None", "warn", "skip"),
                                   ("spcx", "warn", "warn")]:
            self.env["NCCL_NET_PLUGIN"] = value
            self.expect("rdma.efa", efa)
            self.expect("nccl.plugin", plugin)
        self.env["NCCL_NET"] = "Libfabric"
        self.expect("nccl.plugin", "fail", "does not start")

    def test_infiniband_needs_no_plugin(self):
        self.hca("mlx5_0")
        self.expect("rdma.efa", "skip")


class Gids(NodeTest):
    def test_a_chosen_index_is_validated(self):
        self.hca("rocep1s0", layer="Ethernet", gids=USUAL_GIDS)
        self.expect("rdma.gid", "pass", "index 3")
        for index, status, word in [(3, "pass", "index 3"), (1, "fail", "link-local"),
                                    (2, "fail", "RoCE v1"), (4, "fail", "empty"),
                                    (-1, "pass", "index 3"), ("three", "fail", "not an index"), ("0x3 ", "pass", "index 3")]:
            self.env["NCCL_IB_GID_INDEX"] = index
            self.expect("rdma.gid", status, word)

    def test_the_good_entry_is_not_always_3(self):
        self.hca("a", layer="Ethernet", gids={1: (LINK_LOCAL, 2), 5: (IPV6, 2), 11: (IPV4, 2)})
        self.expect("rdma.gid", "pass", "a:1: GID index 11")
        self.hca("b", layer="Ethernet", gids={1: (LINK_LOCAL, 2), 7: (IPV6, 2)})
        self.expect("rdma.gid", "warn", "b:1 has only IPv6", "NCCL_IB_ADDR_FAMILY=AF_INET6")
        self.env["NCCL_IB_ADDR_FAMILY"] = "AF_INET6"
        self.expect("rdma.gid", "pass", "a:1: GID index 5", "b:1: GID index 7")
        self.hca("c", layer="Ethernet", gids={1: (LINK_LOCAL, 2)})
        self.expect("rdma.gid", "warn", "c:1 has no routable")

    def test_an_address_range_picks_among_subnets(self):
        other = "0000:0000:0000:0000:0000:ffff:c633:6407"
        self.hca("a", layer="Ethernet", gids={**USUAL_GIDS, 6: (other, 1), 7: (other, 2)})
        for value, status, word in [("198.51.100.0/22", "pass", "index 7"), ("192.0.2.0/24", "pass", "index 3"),
                                    ("203.0.113.0/24", "warn", "no address in"), ("nonsense/8", "pass", "index 3")]:
            self.env["NCCL_IB_ADDR_RANGE"] = value
            self.expect("rdma.gid", status, word)


class NcclAdapters(NodeTest):
    def setUp(self):
        super().setUp()
        for number in range(15):
            self.hca(f"mlx5_{number}", layer="Ethernet" if number in (2, 8) else "InfiniBand")

    def test_lists_are_read_as_nccl_reads_them(self):
        for value, status, word in [
            ("^=mlx5_2,mlx5_8", "pass", "mlx5_1:1, mlx5_3:1"),
            ("^=mlx5_2,^=mlx5_8", "fail", "NCCL_IB_HCA='^=mlx5_2,mlx5_8'"),
            ("=mlx5_0, mlx5_3", "fail", "NCCL_IB_HCA='=mlx5_0,mlx5_3'"),
            ("=mlx5_1,,mlx5_3:1,", "pass", "use mlx5_1:1, mlx5_3:1"),
            ("mlx5_1", "warn", "also matches mlx5_10"),
            ("=mlx5_1:2", "fail", "selects no active port"),
            ("=mlx5_0 ", "fail", "NCCL_IB_HCA='=mlx5_0'"),
            ("mlx5", "fail", "mixed link layers"),
        ]:
            with self.subTest(value):
                self.env["NCCL_IB_HCA"] = value
                self.expect("nccl.hca", status, word)

    def test_named_adapters_that_nccl_passes_over(self):
        self.hca("mlx5_20", **DOWN)
        self.at("/dev/infiniband/uverbs0").unlink()
        for value, status, word in [("=mlx5_1,mlx5_20", "warn", "mlx5_20:1, which is not active"),
                                    ("=mlx5_1,mlx5_0", "warn", "mlx5_0:1, which cannot be opened"),
                                    ("=mlx5_0", "fail", "uses sockets")]:
            self.env["NCCL_IB_HCA"] = value
            self.expect("nccl.hca", status, word)

    def test_lines_of_the_file_that_nccl_ignores(self):
        self.expect("nccl.conf", "skip")
        for text, status, word in [
            ("# NCCL_DEBUG = INFO\nNCCL_IB_HCA==mlx5_4\n", "pass", "/etc/nccl.conf"),
            ("NCCL_IB_HCA==mlx5_4\n\nNCCL_IB_HCA=hfi", "warn", "line 3: NCCL ignores it, because line 1"),
            ("NCCL_IB_HCA = hfi\nNCCL_IB_HCA==mlx5_4", "warn", "line 1: NCCL ignores it"),
            ("export NCCL_IB_HCA=hfi\nNCCL_IB_HCA==mlx5_4", "warn", "without export"),
            ("\ufeffNCCL_IB_HCA=hfi\nNCCL_IB_HCA==mlx5_4", "warn", "line 1"),
            ('NCCL_IB_HCA==mlx5_4\nNCCL_DEBUG="INFO"', "warn", "quotes"),
            ("NCCL_IB_HCA==mlx5_4\r\n", "warn", "Windows line ends"),
        ]:
            with self.subTest(text):
                self.write("/etc/nccl.conf", text)
                self.expect("nccl.conf", status, word)
                self.expect("nccl.hca", "pass", "use mlx5_4:1")

    def test_a_users_file_that_only_some_releases_read(self):
        self.live = True
        self.env["HOME"] = self.scratch
        (self.scratch / ".nccl.conf").write_text("NCCL_DEBUG=INFO\n")
        self.expect("nccl.conf", "warn", "before 2.30", "NCCL_CONF_FILE")

    def test_the_environment_beats_the_users_file_and_that_the_systems(self):
        self.write("/etc/nccl.conf", "# site\r\nNCCL_IB_HCA=hfi\r\n")
        self.expect("nccl.hca", "fail", "/etc/nccl.conf")
        self.env["HOME"] = "/home/user"
        self.write("/home/user/.nccl.conf", "NCCL_IB_HCA==mlx5_4\n")
        self.expect("nccl.hca", "pass", "use mlx5_4:1")
        self.env["NCCL_IB_HCA"] = "=mlx5_5"
        self.expect("nccl.hca", "pass", "use mlx5_5:1")


class Memlock(NodeTest):
    def limit(self, soft, hard, effective=0, bounding=0):
        self.write("/proc/self/limits", f"Max locked memory     {soft}    {hard}    bytes\n")
        self.write("/proc/self/status", f"CapEff:\t{effective:016x}\nCapBnd:\t{bounding:016x}\n")

    def test_the_fix_matches_the_context(self):
        self.limit(65536, 65536)
        self.expect("limits.memlock", "skip")
        self.hca("mlx5_0")
        self.expect("limits.memlock", "fail", "64 KiB", "limits.conf", "launcher")
        self.write("/.dockerenv")
        self.expect("limits.memlock", "fail", "--ulimit memlock=-1")
        self.env["PBS_JOBID"] = 7
        self.expect("limits.memlock", "fail", "scheduler's daemon")
        self.env["SLURM_JOB_ID"] = 7
        self.expect("limits.memlock", "fail", "LimitMEMLOCK=infinity")
        self.limit(8 << 20, "unlimited")
        self.expect("limits.memlock", "fail", "ulimit -l unlimited")
        self.limit("unlimited", "unlimited")
        self.expect("limits.memlock", "pass")

    def test_ipc_lock_counts_only_if_it_is_effective(self):
        self.hca("mlx5_0")
        self.limit(8 << 20, 8 << 20, bounding=1 << 14)
        self.expect("limits.memlock", "fail", "not effective")
        self.limit(8 << 20, 8 << 20, effective=1 << 14, bounding=1 << 14)
        self.expect("limits.memlock", "pass")
        self.write("/proc/self/uid_map", "0 1000 1\n")
        self.expect("limits.memlock", "fail")


if __name__ == "__main__":
    script_test.main()
