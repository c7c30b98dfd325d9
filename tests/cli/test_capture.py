"""`detect capture`, `--replay` and `detect emit`: the commands that write files."""

import json
import shutil

import script_test
from harness import HERMETIC, Scenario


class WritesFiles(Scenario):
    def setUp(self):
        super().setUp()
        self.layout('"E" = [{ install = "gloo", verbs = 1 }, { install = "verbs" }, { install = "nccl" }]')
        self.environment["CONDA_PREFIX"] = str(self.root / "E")

    def test_a_replay_is_byte_identical_without_the_files(self):
        settings = ["-DUSE_MPI=1", "--require", "gloo"]
        commands = [[], ["--cmake"], ["--json"], ["--env"], ["explain", "mpi"], ["explain", "ucx"], ["loads", "/bin/ls"]]
        self.environment.update(CXX="g++", API_TOKEN="hunter2", NCCL_HOME="/caf\udce9 100%")
        live = [self.detect(*command, *settings).text for command in commands]
        said = self.detect("capture", "node.json", "--loads", "/bin/ls", *settings).stdout
        text = (self.root / "node.json").read_text()
        self.assert_says(said, "CONDA_PREFIX")
        self.assertNotIn("hunter2", text)
        self.assertLess(len(text), 300_000)
        shutil.rmtree(self.root / "E")
        self.environment = {"USE_DISTRIBUTED": "0"}
        self.assertEqual([self.detect(*command, "--replay", "node.json").text for command in commands], live)

    def test_a_replay_says_when_it_is_asked_something_new(self):
        self.detect("capture", "node.json")
        self.assert_says(self.detect("--replay", "node.json", "-DNCCL_ROOT=/elsewhere").stderr, "no answer to", "/elsewhere")

    def test_a_capture_as_an_editor_saves_it(self):
        self.detect("capture", "node.json")
        self.write("edited.json", "\ufeff" + (self.root / "node.json").read_text().replace("\n", "\r\n"))
        self.assertEqual(self.detect("--replay", "edited.json").text, self.detect().text)

    def test_damaged_and_newer_captures(self):
        self.detect("capture", "node.json")
        text = (self.root / "node.json").read_text()
        for content, cause in ((text[:2000], "damaged"), ("", "damaged"), ("[" * 100000, "nested"),
                               (self.detect("--json").stdout, "not a capture"),
                               (json.dumps({**json.loads(text), "facts": {"x": 1}}), "damaged"),
                               (json.dumps({**json.loads(text), "schema": 2}), "newer release")):
            self.assert_says(self.detect("--replay", self.write("bad.json", content), status=2).stderr, "bad.json", cause)

    def test_capture_replaces_only_a_capture(self):
        self.detect("capture", "node.json")
        self.detect("capture", "node.json")
        notes = self.write("notes.txt", "mine")
        self.assert_says(self.detect("capture", notes, status=2).stderr, "not a file that this command wrote")
        self.assertEqual(notes.read_text(), "mine")

    def test_emit_replaces_and_removes_only_its_own(self):
        self.detect("emit", "deps/", *HERMETIC)
        self.write("deps/cmake/FindUCX.cmake", "mine")
        self.detect("emit", "deps", "-DUSE_NCCL=OFF", *HERMETIC)
        self.assertEqual(sorted(path.name for path in (self.root / "deps/cmake").iterdir()),
                         ["FindGloo.cmake", "FindIBVerbs.cmake", "FindUCX.cmake"])
        self.write("deps/env.sh", "mine")
        before = (self.root / "deps/cache.cmake").read_text()
        self.assert_says(self.detect("emit", "deps", status=2).stderr, "deps/env.sh exists")
        self.assertEqual((self.root / "deps/cache.cmake").read_text(), before)

    def test_the_env_script_and_real_pkg_config_link_a_static_gloo(self):
        self.detect("emit", "my deps", *HERMETIC)
        self.write("main.cpp", "#include <gloo/common/common.h>\nint main() { return gloo::answer() - 42; }")
        self.run_command("sh", "-ec", """
            . './my deps/env.sh'
            pkg-config --validate gloo nccl libibverbs && pkg-config --atleast-version 2.21 nccl
            g++ main.cpp -lgloo -o plain && ./plain
            unset CPATH LIBRARY_PATH LD_RUN_PATH
            g++ main.cpp $(pkg-config --cflags --libs gloo) -o configured && ./configured
        """)


if __name__ == "__main__":
    script_test.main()
