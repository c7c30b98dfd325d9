import os
import shutil
import unittest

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


class Ports(NodeTest):
    def test_three_diagnoses_beside_an_active_port(self):
        self.hca("mlx5_0")
        self.hca("mlx5_1", **DOWN)
        self.hca("mlx5_2", **DISABLED)
        self.expect("rdma.ports", "pass", "mlx5_1:1 is down", "mlx5_2:1 is disabled")
        self.hca("mlx5_3", **UNMANAGED)
        self.expect("rdma.ports", "warn", "mlx5_3:1 has a link, but no subnet manager")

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
        self.expect("rdma.ports", "skip", "NVSwitch")

    def test_a_rate_may_be_unreadable_and_a_state_may_not(self):
        port = self.hca("mlx5_0")
        self.at(port + "/rate").unlink()
        self.expect("rdma.ports", "pass")
        self.at(port + "/state").unlink()
        os.mkfifo(self.at(port + "/state"))
        self.expect("rdma.ports", "error", "state")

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
        self.expect("rdma.efa", "warn", "not installed")
        self.library("/opt/amazon/aws-ofi-nccl/lib/libnccl-net.so")
        self.library("/opt/amazon/efa/lib/libfabric.so.1")
        both = "/opt/amazon/aws-ofi-nccl/lib:/opt/amazon/efa/lib"
        self.expect("rdma.efa", "fail", both)
        self.expect("rdma.gid", "skip")
        self.expect("rdma.ports", "pass")
        self.env["LD_LIBRARY_PATH"] = both
        self.expect("rdma.efa", "pass")

    def test_infiniband_needs_no_plugin(self):
        self.hca("mlx5_0")
        self.expect("rdma.efa", "skip")


class Gids(NodeTest):
    def test_a_chosen_index_is_validated(self):
        self.hca("rocep1s0", layer="Ethernet", gids=USUAL_GIDS)
        self.expect("rdma.gid", "pass", "index 3")
        for index, status, word in [(3, "pass", "index 3"), (1, "fail", "link-local"),
                                    (2, "fail", "RoCE v1"), (4, "fail", "empty"),
                                    (-1, "pass", "index 3"), ("three", "warn", "not an index")]:
            self.env["NCCL_IB_GID_INDEX"] = index
            self.expect("rdma.gid", status, word)

    def test_the_good_entry_is_not_always_3(self):
        self.hca("a", layer="Ethernet", gids={1: (LINK_LOCAL, 2), 5: (IPV6, 2), 11: (IPV4, 2)})
        self.hca("b", layer="Ethernet", gids={1: (LINK_LOCAL, 2), 7: (IPV6, 2)})
        self.expect("rdma.gid", "pass", "a:1: GID index 11", "b:1: GID index 7")
        self.hca("c", layer="Ethernet", gids={1: (LINK_LOCAL, 2)})
        self.expect("rdma.gid", "warn", "c:1 has no routable")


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
            ("mlx5", "fail", "mixed link layers"),
        ]:
            with self.subTest(value):
                self.env["NCCL_IB_HCA"] = value
                self.expect("nccl.hca", status, word)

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
    unittest.main()
