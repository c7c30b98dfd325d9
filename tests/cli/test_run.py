"""`detect run` with make and Meson, and how it hands over."""

import signal

import script_test
from harness import Scenario

PROGRAM = '#include <nccl.h>\nint main() { int version; ncclGetVersion(&version); return version != 22705; }'


class Run(Scenario):
    def setUp(self):
        super().setUp()
        self.layout('"V" = { install = "nccl-wheel" }')
        self.environment["VIRTUAL_ENV"] = str(self.root / "V")
        self.write("source/main.c", PROGRAM)

    def test_status_signals_and_arguments_pass_through(self):
        done = self.detect("run", "--", "sh", "-c", 'printf "[%s]" "$@"; exit 7', "sh", "a b", "", "--help", "--", "[x,y]", "-D", status=7)
        self.assertEqual(done.stdout, "[a b][][--help][--][[x,y]][-D]")
        self.detect("run", "--", "sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
        self.assert_says(self.detect("run", "--", "no-such-tool", status=127).stderr, "cannot run no-such-tool")

    def test_an_unmet_requirement_runs_nothing(self):
        self.detect("run", "--require", "NCCL>=3", "--", "touch", "ran", status=1)
        self.assertFalse((self.root / "ran").exists())

    def test_dry_run_shows_and_writes_nothing(self):
        before = sorted(self.root.rglob("*"))
        self.assert_says(self.detect("run", "--dry-run", "--", "make").stdout, "export NCCL_HOME=", "export COMPILER_PATH=")
        self.assertRegex(self.detect("run", "--dry-run", "--profile", "gloo", "--", "cmake", "..").stdout,
                         r"^export CLUSTERDETECT_PROFILE=gloo\ncmake \.\. -C/")
        self.assertEqual(sorted(self.root.rglob("*")), before)

    def test_make_links_a_wheel(self):
        self.write("source/Makefile", "LDFLAGS ?= -lnccl\napp: main.c\n\t$(CC) -I$(NCCL_HOME)/include main.c -L$(NCCL_HOME)/lib $(LDFLAGS) -o app\n")
        self.run_command("make", "-C", "source", status=2)
        self.detect("run", "--", "make", "-C", "source")
        self.run_command(self.source / "app")
        self.assertEqual([path.name for path in (self.root / "V").rglob("libnccl*")], ["libnccl.so.2"])

    def test_meson_links_a_wheel_also_at_the_next_ninja(self):
        build = self.write("source/meson.build", """project('demo', 'c')
executable('by_pc', 'main.c', dependencies: dependency('nccl', version: '>=2.27'))
executable('by_name', 'main.c', dependencies: meson.get_compiler('c').find_library('nccl', has_headers: 'nccl.h'))
""")
        self.run_command("meson", "setup", self.tree, self.source, status=1)
        self.detect("run", "--", "meson", "setup", self.tree, self.source)
        del self.environment["VIRTUAL_ENV"]
        build.write_text(build.read_text() + "# edited\n")
        self.build()
        for program in ("by_pc", "by_name"):
            self.run_command(self.tree / program)

    def test_a_tool_that_will_not_reconfigure_is_told_what_to_type(self):
        self.project(include=False)
        self.run_command(*self.configure_command())
        self.assert_says(self.detect("run", "--", "ninja", "-C", self.tree).stderr, f"detect run -- cmake {self.tree}")
        self.tree.rename(self.source / "build")
        self.write("source/setup.py", "")
        self.assert_says(self.detect("run", "--", "python3", "setup.py", "build", cwd=self.source).stderr, "rm", "build/CMakeCache.txt")


if __name__ == "__main__":
    script_test.main()
