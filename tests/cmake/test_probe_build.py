"""Building the probe when things go wrong."""

import os
import signal
import subprocess
import time

import script_test
from harness import SOURCE, Scenario


class ProbeBuild(Scenario):
    def setUp(self):
        super().setUp()
        self.project(f"include({SOURCE}/cmake/ClusterDetect.cmake)", include=False)
        self.shared = self.root / "probe cache"

    def start(self, **environment):
        return subprocess.Popen([str(word) for word in self.configure_command()], text=True, start_new_session=True,
                                env={**self.environment, "ClusterDetect_PROBE_CACHE": str(self.shared), **environment},
                                stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def test_a_failed_build_names_its_log(self):
        compiler = self.write("broken c++", "#!/bin/sh\necho no space left >&2\nexit 1\n")
        log = self.tree / "CMakeFiles/ClusterDetect/build.log"
        self.assert_says(self.configure(status=1, CXX_FOR_BUILD=compiler), log, "ClusterDetect_HOST_CXX")
        self.assertIn("no space left", log.read_text())

    def test_a_kill_then_eight_configures_then_a_damaged_cache(self):
        killed = self.start()
        while killed.poll() is None and not (self.tree / "CMakeFiles/ClusterDetect/unit1.cpp").exists():
            time.sleep(0.05)
        os.killpg(killed.pid, signal.SIGKILL)
        killed.communicate()

        running = [self.start()]
        for number in range(7):
            self.tree = self.root / f"tree{number}"
            running.append(self.start())
        outputs = [process.communicate()[0] for process in running]
        self.assertEqual([process.returncode for process in running], [0] * 8, outputs)
        self.assertEqual(sum("building the probe" in output for output in outputs), 1)

        (probe,) = (path for path in self.shared.iterdir() if not path.suffix)
        size = probe.stat().st_size
        os.truncate(probe, 1000)
        self.tree = self.root / "last"
        self.assertIn("building the probe", self.configure(ClusterDetect_PROBE_CACHE=self.shared))
        self.assertEqual(probe.stat().st_size, size)

    def test_a_cache_that_cannot_be_written_is_done_without(self):
        output = self.configure(ClusterDetect_PROBE_CACHE=self.write("a file", "") / "cache")
        self.assert_says(output, "the probe is not shared", "USE_GLOO_IBVERBS=")


if __name__ == "__main__":
    script_test.main()
