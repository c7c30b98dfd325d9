"""Packages that are nothing but a file in the catalog, in their real Debian and conda-forge builds."""

import rigs
import script_test
from harness import DETECT, MODULES, Scenario

CALLS = {"hwloc": ("hwloc.h", "hwloc_get_api_version() == 0"), "PMIx": ("pmix.h", "PMIx_Get_version() == 0"),
         "UCC": ("ucc/api/ucc.h", "ucc_get_version_string() == 0")}


class Described(Scenario):
    def check(self, name, prefix, **environment):
        header, call = CALLS[name]
        self.write("source/main.c", f"#include <{header}>\nint main(void) {{ return {call}; }}")
        self.project(f"find_package({name} 1 REQUIRED)\nadd_executable(app main.c)\ntarget_link_libraries(app {name}::{name.lower()})", languages="C")
        self.run_command("cmake", "-S", "source", "-B", name, "-GNinja", f"-DClusterDetect_DIR={MODULES}", **environment)
        self.run_command("ninja", "-C", name)
        self.run_command(f"./{name}/app")
        self.assertRegex(self.run_command("ldd", f"{name}/app").stdout, rf"lib{name.lower()}\.so\S* => {prefix}/")
        self.assert_says(self.run_command(DETECT, "verify", "--only", name.lower(), **environment).text, "loads from")

    def test_debian(self):
        for name in ("hwloc", "PMIx"):
            with self.subTest(name):
                self.check(name, "(/usr)?/lib")

    def test_conda_forge(self):
        prefix = rigs.conda("described", "libhwloc", "ucc")
        for name in ("hwloc", "UCC"):
            with self.subTest(name):
                self.check(name, prefix, CONDA_PREFIX=prefix)


if __name__ == "__main__":
    script_test.main()
