"""CMake's own find_library is the oracle for the order of CMake's own search variables."""

import random
import re

import rigs
import script_test
from harness import HERMETIC, Scenario

FIND_MODULE = """
function(list_and_refuse result path)
  message(STATUS "candidate ${path}")
  set(${result} FALSE PARENT_SCOPE)
endfunction()
find_library(unused NAMES libnccl.so VALIDATOR list_and_refuse NO_CACHE)
"""


class Order(Scenario):
    def test_seeded_settings(self):
        self.cmake = rigs.cmake("4")
        self.layout("\n".join(f'"{root}{number}" = {{ install = "nccl" }}'
                              for number in range(8) for root in ("", f"sysroot{self.root}/")))
        self.write("source/FindNCCL.cmake", FIND_MODULE)
        self.project("set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})\nset(CMAKE_FIND_LIBRARY_PREFIXES lib)\n"
                     "set(CMAKE_FIND_LIBRARY_SUFFIXES .so)\nfind_package(NCCL)", include=False)
        chance = random.Random(1)
        for trial in range(25):
            p = [f"{self.root}/{number}" for number in chance.sample(range(8), 8)]
            variables = [f"NCCL_ROOT={p[0]}", f"CMAKE_PREFIX_PATH={p[1]};{p[2]}", f"CMAKE_LIBRARY_PATH={p[3]}/lib",
                         f"CMAKE_IGNORE_PREFIX_PATH={chance.choice(p[:3])}", f"CMAKE_IGNORE_PATH={chance.choice(p)}/lib",
                         f"CMAKE_FIND_USE_{chance.choice(['PACKAGE_ROOT', 'CMAKE', 'CMAKE_ENVIRONMENT'])}_PATH=OFF"]
            defined = [f"-D{variable}" for variable in variables if chance.random() < 0.6] + HERMETIC
            if trial % 5 == 0:
                defined = [word for word in defined if "IGNORE" not in word]
                defined += [f"-DCMAKE_SYSROOT={self.root}/sysroot", "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY"]
            environment = {"NCCL_ROOT": p[4], "CMAKE_PREFIX_PATH": f"{p[5]}:{p[6]}", "CMAKE_LIBRARY_PATH": f"{p[7]}/lib"}
            environment = {name: value for name, value in environment.items() if chance.random() < 0.7}
            self.tree = self.root / f"tree{trial}"
            theirs = list(dict.fromkeys(re.findall(r"candidate (.*)", self.configure(*defined, **environment))))
            candidates = self.report(*defined, **environment)["packages"]["nccl"]["candidates"]
            self.assertEqual([copy["library"] for copy in candidates if not copy["reason"]], theirs, (defined, environment))


if __name__ == "__main__":
    script_test.main()
