"""The real NCCL as the oracle: it picks its interface without a GPU, and writes it into its id."""

import subprocess
import sys

import node_rigs
from node import NodeTest

ASK_NCCL = """
import ctypes, socket, sys
unique_id = ctypes.create_string_buffer(128)
if ctypes.CDLL(sys.argv[1]).ncclGetUniqueId(unique_id) == 0:
    address = unique_id.raw[8:]  # a sockaddr, after a random number
    family = int.from_bytes(address[:2], sys.byteorder)
    print(socket.inet_ntop(family, address[4:8] if family == socket.AF_INET else address[8:24]))
"""


class Bootstrap(NodeTest):
    @classmethod
    def setUpClass(cls):
        for name, address in [("docker0", "172.17.0.1/16"), ("ens5", "198.51.100.5/24"), ("ib0", "203.0.113.5/24")]:
            subprocess.run(["sh", "-ec", f"""
                ip link add {name} type veth peer name peer-{name}; ip address add {address} dev {name}
                ip link set peer-{name} up; ip link set {name} up
                until ip link show {name} | grep -q 'state UP'; do sleep 0.05; done"""], check=True)
        subprocess.run("ip address add 2001:db8::5/64 dev ens5 nodad".split(), check=True)

    def assert_same_choice(self, **variables):
        self.env = {"NCCL_CONF_FILE": str(self.scratch / "nccl.conf"), **variables}
        library = node_rigs.nccl() / "lib/libnccl.so.2"
        real = subprocess.run([sys.executable, "-c", ASK_NCCL, library], env=self.env, check=True,
                              capture_output=True, text=True).stdout.strip()
        check = self.checks_of(self.detect("doctor", "--json", "--only", "net"))["net.interface"]
        self.assertIn(f"({real})" if real else "selects no interface", "\n".join(check["findings"]))

    def test_the_variable_selects_the_interface_that_nccl_takes(self):
        self.assert_same_choice()
        for value in ["", "e", "ens", "=ens", "=ens5", "ens5 ", "^docker0", "^lo,v", "^=lo,v0,docker0", "ib,ens",
                      "=^ens5", "absent,,ib0:1"]:
            with self.subTest(value):
                self.assert_same_choice(NCCL_SOCKET_IFNAME=value)

    def test_the_address_family_counts_as_in_nccl(self):
        self.assert_same_choice(NCCL_SOCKET_IFNAME="ens5", NCCL_SOCKET_FAMILY="AF_INET6")

    def test_nccl_conf_is_read_as_nccl_reads_it(self):
        for text in ["NCCL_SOCKET_IFNAME=ens5\nNCCL_SOCKET_IFNAME=v0\n", "NCCL_SOCKET_IFNAME = ens5\n",
                     " NCCL_SOCKET_IFNAME=ens5\n", "NCCL_SOCKET_IFNAME=\nNCCL_SOCKET_IFNAME=ens5\n",
                     'NCCL_SOCKET_IFNAME="ens5"\n', "NCCL_SOCKET_IFNAME=ens5 # fast\n", "NCCL_SOCKET_IFNAME=ens5"]:
            with self.subTest(text):
                (self.scratch / "nccl.conf").write_text(text)
                self.assert_same_choice()
        self.assert_same_choice(NCCL_SOCKET_IFNAME="")
        self.assert_same_choice(NCCL_CONF_FILE="/dev/null")


if __name__ == "__main__":
    node_rigs.main_in_private_network(node_rigs.nccl)
