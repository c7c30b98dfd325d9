"""A machine that misbehaves, and inputs past the limits."""

import os
import shutil

import script_test
from harness import BUILD, DETECT, HERMETIC, Scenario

NOBODY = 65534


class Faults(Scenario):
    def setUp(self):
        super().setUp()
        self.layout('"E" = [{ install = "gloo" }, { install = "verbs" }, { install = "nccl" }]')
        self.environment["CONDA_PREFIX"] = str(self.root / "E")

    def as_ordinary_user(self, *arguments, **options):
        """Permissions mean nothing to root, and nobody else may be able to enter the build tree."""
        if not (self.root / "installed").exists():
            self.root.chmod(0o755)
            self.run_command("cmake", "--install", BUILD, "--prefix", "installed")
        user = NOBODY if os.geteuid() == 0 else None
        return self.run_command(self.root / "installed/bin/detect", *arguments, user=user, **options)

    def within_limits(self, *arguments, **options):
        """Sanitizers reserve terabytes of address space, so their builds get only the cap on time."""
        sanitized = "ClusterDetect_SANITIZE:BOOL=ON" in (BUILD / "CMakeCache.txt").read_text()
        caps = "ulimit -t 20" + ("" if sanitized else "; ulimit -v 400000")
        return self.run_command("sh", "-c", caps + '; exec "$@"', "sh", DETECT, *arguments, **options)

    def test_unreadable_directories_and_files(self):
        for path in ("E/include/gloo", "E/lib/libnccl.so.2", "E/include/infiniband/verbs.h"):
            (self.root / path).chmod(0)
        self.addCleanup((self.root / "E/include/gloo").chmod, 0o755)
        self.assert_says(self.as_ordinary_user(*HERMETIC).stdout, f"cannot read {self.root}/E/include/gloo: permission denied",
                         f"cannot read {self.root}/E/lib/libnccl.so", f"cannot read {self.root}/E/include/infiniband/verbs.h")

    def test_an_unreadable_library_directory(self):
        (self.root / "E/lib").chmod(0)
        self.addCleanup((self.root / "E/lib").chmod, 0o755)
        self.assert_says(self.as_ordinary_user(*HERMETIC).stdout, f"cannot read {self.root}/E/lib: permission denied")

    def test_a_read_only_directory(self):
        (self.root / "closed").mkdir(0o555)
        for command in ("capture", "emit"):
            self.assert_says(self.as_ordinary_user(command, "closed/out", status=2).stderr, "Permission denied")

    def test_an_unreadable_directory_of_reports_is_bad_input(self):
        (self.root / "reports").mkdir(0)
        self.addCleanup((self.root / "reports").chmod, 0o755)
        self.assert_says(self.as_ordinary_user("compare", "reports", status=2).stderr, "cannot read reports: Permission denied")

    def test_a_full_disk_leaves_the_old_file(self):
        self.detect("capture", "out.json")
        before = (self.root / "out.json").read_text()
        done = self.run_command("sh", "-c", 'trap "" XFSZ; ulimit -f 2; exec "$0" capture out.json', DETECT, status=3)
        self.assert_says(done.stderr, "cannot write out.json")
        self.assertEqual([path.read_text() for path in self.root.glob("out*")], [before])
        self.assert_says(self.run_command("sh", "-c", '"$0" --cmake > /dev/full', DETECT, status=3).stderr, "No space left")

    def test_a_configure_that_met_a_full_disk_is_repaired(self):
        self.project()
        self.configure()
        (self.tree / "CMakeFiles/ClusterDetect/request").write_text("CMAKE_SYS")
        self.configure()
        self.assert_cache(Gloo_LIBRARY=self.root / "E/lib/libgloo.a")

    def test_devices_and_fifos_in_the_place_of_any_file(self):
        for name in ("E/lib/libnccl.so.2", "E/include/gloo/config.h"):
            (self.root / name).unlink()
        (self.root / "E/lib/libnccl.so.2").symlink_to("/dev/zero")
        os.mkfifo(self.root / "E/include/gloo/config.h")
        self.assert_says(self.within_limits(*HERMETIC).stdout, "libnccl.so is not a regular file", "could not be verified")
        self.assert_says(self.within_limits("--replay", "E/include/gloo/config.h", status=2).stderr, "not a regular file")

    def test_huge_files_are_not_read_whole(self):
        for name in ("E/lib/libnccl.so.2", "E/include/nccl.h", "E/lib/libgloo.a"):
            os.truncate(self.root / name, 8 << 30)
        self.assert_says(self.within_limits(*HERMETIC).stdout, "NCCL 2.21.5", "libgloo.a is damaged")
        self.assert_says(self.within_limits("--replay", "E/lib/libgloo.a", status=2).stderr, "larger than 64 MB")

    def test_a_pc_file_that_expands_without_end(self):
        lines = ["v0=xxxxxxxx"] + [f"v{n + 1}=" + f"${{v{n}}}" * 10 for n in range(200)] + ["Cflags: -I${v200}"]
        self.write("pc/nccl.pc", "\n".join(lines))
        shutil.rmtree(self.root / "E")
        self.assert_says(self.within_limits(*HERMETIC, PKG_CONFIG_PATH=self.root / "pc").stdout, "NCCL no")

    def test_thousands_of_search_entries(self):
        entries = ":".join(f"/p/{number}" for number in range(10_000))
        done = self.within_limits("--json", CMAKE_PREFIX_PATH=entries, LD_LIBRARY_PATH=entries, PATH=entries + ":/usr/bin")
        self.assertIn("E/lib/libgloo.a", done.stdout)

    def test_loads_refuses_a_directory_that_is_far_larger_than_a_python_package(self):
        for number in range(20001):
            (self.root / f"d{number}").mkdir()
        self.assert_says(self.detect("loads", self.root, status=2).stderr, "more than 20,000 directories")


if __name__ == "__main__":
    script_test.main()
