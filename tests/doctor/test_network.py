"""Real interfaces, in a network namespace of the test's own."""

import script_test
from node import NodeTest


class Interfaces(NodeTest):
    def check(self, own_address, status, *words, **variables):
        self.env.update(variables)
        self.write("/etc/hosts", f"127.0.0.1 localhost\n{own_address}\tNode7 # this one\n")
        setup = self.mounted(
            "hostname node7", f"mount --bind {self.root}/etc/hosts /etc/hosts",
            "ip link set lo up", "ip link add ens5 type veth peer name spare",
            "ip address add 192.0.2.7/24 dev ens5", "ip link set spare up", "ip link set ens5 up",
            "until ip link show ens5 | grep -q 'state UP'; do sleep 0.05; done",
            namespaces="-mnu",
        )
        finished = self.detect("doctor", "--json", "--only", "net", prefix=setup)
        self.assert_check(self.checks_of(finished)["net.interface"], status, *words)

    def test_the_host_name_gives_no_usable_address(self):
        self.check("192.0.2.7", "pass")
        self.check("127.0.1.1", "warn", "GLOO_SOCKET_IFNAME=ens5")
        self.check("192.0.2.99", "warn", "no interface here has", "GLOO_SOCKET_IFNAME=ens5")

    def test_gloo_takes_exact_names(self):
        self.check("127.0.1.1", "pass", GLOO_SOCKET_IFNAME="ens5")
        self.check("127.0.1.1", "fail", "NCCL's syntax", "=ens5", GLOO_SOCKET_IFNAME="^lo")
        self.check("127.0.1.1", "fail", "no such interface", GLOO_SOCKET_IFNAME="ens5,ens")
        self.check("127.0.1.1", "fail", "no address", GLOO_SOCKET_IFNAME="spare")

    def test_nccl_takes_prefixes(self):
        self.check("192.0.2.7", "pass", "use ens5", NCCL_SOCKET_IFNAME="^lo,docker")
        self.check("192.0.2.7", "fail", NCCL_SOCKET_IFNAME="=ens")

    def test_nccl_takes_the_first_match_and_loopback_comes_first(self):
        self.check("192.0.2.7", "fail", "use lo (127.0.0.1)", "NCCL_SOCKET_IFNAME=ens5", NCCL_SOCKET_IFNAME="^docker0")
        self.check("192.0.2.7", "warn", "loopback", NCCL_SOCKET_IFNAME="lo")
        self.check("192.0.2.7", "fail", "'ens5 '", NCCL_SOCKET_IFNAME="ens5 ")

    def test_a_tree_is_read_from_sysfs(self):
        self.attributes("/sys/class/net/lo", operstate="unknown")
        self.attributes("/sys/class/net/ib0", operstate="up", type=32)
        self.write("/etc/hostname", "node7\n")
        self.write("/etc/hosts", "127.0.1.1 node7\n")
        self.expect("net.interface", "warn", "GLOO_SOCKET_IFNAME=ib0")
        self.env["GLOO_SOCKET_IFNAME"] = "ib0"
        self.expect("net.interface", "pass", "TCP over InfiniBand")


if __name__ == "__main__":
    script_test.main()
