"""What the files that we write hold, and who may read them."""

import json

import script_test
from harness import DETECT, HERMETIC, Scenario


class Privacy(Scenario):
    def test_a_capture_holds_only_the_flags_that_detection_reads(self):
        self.layout('"P" = { install = "gloo", abi = 0 }')
        environment = dict(Gloo_ROOT=self.root / "P", CXX="g++ -DLICENSE_KEY=secret1", LDFLAGS="-Wl,--defsym=secret2=1,-rpath,/x",
                           CXXFLAGS="-D TOKEN=secret3 '-DA=secret4 b' -D_GLIBCXX_USE_CXX11_ABI=0")
        self.detect("capture", "node.json", "-DPASSWORD=secret5", "-DCMAKE_C_FLAGS=-DB=secret6", *HERMETIC, **environment)
        self.assertNotIn("secret", (self.root / "node.json").read_text())
        self.assertEqual(self.report("--replay", "node.json")["packages"], self.report(*HERMETIC, **environment)["packages"])
        self.assertTrue(self.report("--replay", "node.json")["packages"]["gloo"]["found"])

    def test_a_rewritten_file_keeps_its_mode(self):
        for command in (["capture"], ["doctor", "--only", "system.disk", "--output"]):
            path = self.root / f"{command[0]}.json"
            self.detect(*command, path, status=None)
            path.chmod(0o600)
            self.detect(*command, path, status=None)
            self.assertEqual(path.stat().st_mode & 0o777, 0o600)

    def test_a_pipe_or_standard_output_can_be_written_to(self):
        self.assertIn("facts", json.loads(self.detect("capture", "/dev/stdout").stdout))
        self.run_command("bash", "-c", f"{DETECT} doctor --only system.disk --output >(cat > piped); wait $!")
        self.assertIn("checks", json.loads((self.root / "piped").read_text()))


if __name__ == "__main__":
    script_test.main()
