"""What the include's targets compile, link and load, by the real tools."""

import shutil

import rigs
import script_test
from versioned import OnEachCMake

PRINT_BOTH = '#include <nccl.h>\n#include <stdio.h>\nint main(void) { int v; ncclGetVersion(&v); printf("%d %d", NCCL_MINOR, v / 100 % 100); }'


class Linking(OnEachCMake):
    def setUp(self):
        super().setUp()
        self.layout('"E" = { install = "nccl", minor = 26 }\n"new one" = { install = "nccl", minor = 32 }')
        self.write("source/main.c", PRINT_BOTH)
        self.write("source/other.c", "int main(void) { return 0; }")
        self.project("find_package(NCCL REQUIRED)\nadd_executable(app main.c)\ntarget_link_libraries(app NCCL::nccl)\n"
                     "add_executable(other other.c)\ninstall(TARGETS app)", languages="C")

    def printed(self, *arguments, **environment):
        shutil.rmtree(self.tree, ignore_errors=True)
        self.output = self.configure(f"-DNCCL_ROOT={self.root}/new one", *arguments, **environment)
        self.build(**environment)
        return self.run_command(self.tree / "app").stdout

    def test_the_chosen_copy_loads_although_the_flags_put_another_first(self):
        for compiler in ("gcc", rigs.require("clang")):
            with self.subTest(compiler):
                self.assertEqual(self.printed(CC=compiler, LDFLAGS=f"-Wl,-rpath,{self.root}/E/lib"), "32 32")
                self.assertNotIn("Warning", self.output)
                self.assertNotIn("new one", self.run_command("readelf", "-d", self.tree / "other").stdout)
                self.run_command(self.cmake, "--install", self.tree, "--prefix", self.root / "installed")
                self.assertEqual(self.run_command(self.root / "installed/bin/app").stdout, "32 32")

    def test_the_chosen_header_is_read_although_cpath_has_another(self):
        self.assertEqual(self.printed(CPATH=self.root / "E/include"), "32 32")

    def test_the_chosen_header_is_read_although_the_toolkit_has_another(self):
        self.layout('"E" = { install = "cuda" }')
        flags = f"-isystem '{self.root}/new one/include'"
        self.assertEqual(self.printed(f"-DCUDAToolkit_ROOT={self.root}/E", CFLAGS=flags), "32 32")

    def test_a_directory_on_library_path_still_gets_a_run_path(self):
        (self.root / "new one").rename(self.root / "new")
        self.assertEqual(self.printed(f"-DNCCL_ROOT={self.root}/new", LIBRARY_PATH=self.root / "new/lib"), "32 32")

    def test_a_drivers_stub_serves_the_link_and_stays_off_the_run_path(self):
        self.layout("""
            "cuda" = { install = "cuda" }
            "cuda/lib64/stubs/libcuda.so" = { c = "void cuInit() {}", soname = "libcuda.so.1" }
            "new one/lib/libnccl.so.2" = { c = "void cuInit(); void ncclGetVersion() { cuInit(); }", soname = "libnccl.so.2", needs = ["libcuda.so.1"] }
        """)
        self.configure(f"-DNCCL_ROOT={self.root}/new one", CUDA_HOME=self.root / "cuda")
        self.assertNotIn("allow-shlib-undefined", self.run_command("ninja", "-v", "-C", self.tree).text)
        self.assertNotIn("stubs", self.run_command("readelf", "-d", self.tree / "app").stdout)


if __name__ == "__main__":
    script_test.main()
