
import script_test
from node import NodeTest


class System(NodeTest):
    def test_dns_needs_a_nameserver(self):
        self.expect("system.dns", "warn")
        self.write("/etc/resolv.conf", "# nameserver 192.0.2.53\nsearch example\nnameserver\n")
        self.expect("system.dns", "fail")
        self.write("/etc/resolv.conf", "nameserver\t192.0.2.53\r\n")
        self.expect("system.dns", "pass", "192.0.2.53")

    def test_too_little_free_space_fails(self):
        self.expect("system.disk", "pass", options=self.config("disk.min_free_gib = 0.001"))
        self.expect("system.disk", "fail", options=self.config("disk.min_free_gib = 1e9"))
        self.expect("system.disk", "error", "/data", options=self.config('disk.paths = ["/data/"]'))

    def test_kubernetes_tools_must_agree_in_version(self):
        self.live = True
        self.expect("system.kubernetes", "skip")
        self.tool("kubelet", {"--version": "Kubernetes v1.28.4\n"})
        self.tool("kubeadm", {"version": 'kubeadm version: &version.Info{Major:"1", '
                                         'GitVersion:"v1.28.4", GoVersion:"go1.20.11"}\n'})
        for version, status in [("1.30.0", "fail"), ("1.28.5", "warn"), ("1.28.4", "pass")]:
            self.tool("kubectl", {"version --client":
                                  f"Client Version: v{version}\nKustomize Version: v5.0.4\n"})
            self.expect("system.kubernetes", status)
        for text, status in [('min_version = "v1.28"\nmax_version = "1.28"', "pass"),
                             ('min_version = "1.29"', "fail"), ('max_version = "1.28.3"', "fail")]:
            self.expect("system.kubernetes", status, options=self.config("[kubernetes]\n" + text))

    def test_a_node_with_one_kubernetes_tool_needs_all_three(self):
        self.live = True
        self.tool("kubectl", {"version --client": "Client Version: v1.28.4\n"})
        self.expect("system.kubernetes", "skip")
        self.pci("0000:01:00.0", "0x19e5", device="0xd802")
        self.expect("system.kubernetes", "warn", "no kubelet or kubeadm")

    def test_an_unmet_requirement_fails(self):
        self.expect("system.packages", "skip")
        self.expect("system.packages", "fail", "NCCL", options=["--require", "nccl"])


class SiteChecks(NodeTest):
    live = True

    def test_many_commands_run_at_once_and_keep_the_limit_on_open_files(self):
        self.script("limited", "sleep 0.5; [ $(ulimit -n) = 64 ]")
        site = self.config("".join(f'[[check]]\nid = "c{n}"\ncommand = "limited"\n' for n in range(32)))
        limit = ["sh", "-c", 'ulimit -Sn 64; exec "$@"', "sh"]
        checks = self.checks_of(self.detect("doctor", "--json", "--only", "site", *site, prefix=limit))
        self.assertEqual([check["status"] for check in checks.values()], ["pass"] * 32)

    def site(self, text, status, *words):
        options = self.config('[[check]]\nid = "mine"\nfix = "call the desk"\n' + text)
        self.expect("site.mine", status, *words, options=options)

    def test_a_command_is_judged_by_its_status_and_output(self):
        self.script("probe", 'echo "got $1"; exit 3')
        self.site('command = ["probe"]', "fail", "status 3", "call the desk")
        self.site('command = "probe"\nseverity = "Warn"', "warn")
        self.site('command = "probe \'$(id); a\'"\nexpect_status = 3\nexpect_text = "got $(id); a"', "pass")
        self.site('command = "probe"\nexpect_status = 3\nexpect_text = "other"', "fail", "other")
        self.site('command = "absent"', "error", "not on PATH")

    def test_a_path_is_judged_by_its_presence_and_text(self):
        self.live = False
        self.write("/etc/motd", "welcome")
        self.site('path = "/etc/motd"\nexpect_text = "welcome"', "pass")
        self.site('path = "/etc/motd"\nexpect_text = "drain"', "fail")
        self.site('path = "/etc/motd"\nexpect_exists = false', "fail")
        self.site('path = "/scratch"', "fail", "does not exist")
        self.site('command = "/bin/true"', "skip", "--root")


if __name__ == "__main__":
    script_test.main()
