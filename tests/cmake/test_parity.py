"""What CMake decides without the probe is what `detect` decides."""

import itertools
import re
import shutil

import script_test
from harness import HERMETIC, SOURCE, Scenario

SWITCHES = "USE_DISTRIBUTED USE_IBVERBS USE_GLOO_IBVERBS USE_GLOO USE_NCCL USE_MPI GGML_RPC_RDMA MSCCLPP_USE_IB WITH_RDMA".split()
SHOW = "".join(f'if(DEFINED {name})\nmessage(STATUS "switch {name} ${{{name}}}")\nendif()\n' for name in SWITCHES)


class Parity(Scenario):
    def compare(self, name, variables, environment):
        defined = [f"-D{key}={value}" for key, value in variables.items()]
        expected = self.detect("--json", *defined, *HERMETIC, f"-DCMAKE_PROJECT_NAME={name}", status=None, **environment)
        self.project(SHOW, name=name)
        shutil.rmtree(self.tree, ignore_errors=True)
        text = self.configure(*defined, status=min(expected.returncode, 1), **environment)
        self.assertFalse((self.tree / "CMakeFiles/ClusterDetect").exists())
        if expected.returncode == 0:
            seen = {key: "ON" if value.upper() in ("ON", "1", "YES") else "OFF" for key, value in re.findall(r"-- switch (\w+) (.*)", text)}
            self.assertEqual(seen, dict(re.findall(r'"(\w+)": "(ON|OFF)"', expected.stdout)))

    def test_settings(self):
        causes = [({"USE_DISTRIBUTED": "no"}, {}), ({}, {"USE_DISTRIBUTED": " 0 "}), ({"CMAKE_SYSTEM_NAME": "Darwin"}, {}),
                  ({"CMAKE_SYSTEM_NAME": "Windows"}, {"USE_DISTRIBUTED": "1"})]
        others = [({}, {}), ({"USE_NCCL": "yes"}, {}), ({}, {"USE_MPI": "0"}), ({"USE_IBVERBS": "ON"}, {}), ({}, {"USE_GLOO_IBVERBS": "1"}),
                  ({"USE_GLOO": "perhaps"}, {}), ({"ClusterDetect_REQUIRE": "NCCL"}, {}), ({}, {"ClusterDetect_REQUIRE": "MPI"}),
                  ({"ClusterDetect_PROFILE": "BRPC"}, {}), ({"WITH_RDMA": "ON"}, {"ClusterDetect_PROFILE": "brpc"})]
        for cause, other in itertools.product(causes, others):
            with self.subTest(cause=cause, other=other):
                self.compare("demo", {**cause[0], **other[0]}, {**cause[1], **other[1]})

    def test_every_profile_by_every_name(self):
        text = "".join(path.read_text() for path in (SOURCE / "catalog/profiles").iterdir())
        names = " ".join(re.findall(r"(?m)^(?:Name|Projects): (.*)", text)).split()
        self.assertGreater(len(names), 10)
        for name in names:
            with self.subTest(name):
                self.compare(name, {"USE_DISTRIBUTED": "OFF"}, {})


if __name__ == "__main__":
    script_test.main()
