"""Two real releases of pytorch-cpu, judged by the compiler and by Python's own import."""

import rigs
import script_test
from harness import Scenario

EXTENSION = """
#include <Python.h>
#include <ATen/ops/ones.h>
#include <c10/util/Exception.h>
#include <c10/core/AllocatorConfig.h>
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "ext"};
extern "C" void* newer() { return &c10::CachingAllocator::AcceleratorAllocatorConfig::instance(); }
PyMODINIT_FUNC PyInit_ext() { TORCH_CHECK(at::ones({2}).numel() == 2); return PyModule_Create(&definition); }
"""

IMPORT = """
import ctypes, os, sys
if sys.argv[2] == "torch": import torch
try: ctypes.CDLL(sys.argv[1], os.RTLD_NOW)
except OSError as error: sys.exit(str(error))
"""


class Torch(Scenario):
    def setUp(self):
        super().setUp()
        self.new = rigs.torch_environment()
        self.old = rigs.conda_pinned("pytorch-cpu=2.7.1", "python=3.12", "setuptools")

    def test_a_program_needs_no_prefix_path(self):
        self.write("source/main.cpp", "#include <ATen/ops/ones.h>\n#include <torch/version.h>\n#include <iostream>\n"
                                      'int main() { std::cout << TORCH_VERSION << " " << at::ones({3}).numel(); }')
        body = ("find_package(Torch REQUIRED)\nadd_executable(app main.cpp)\ntarget_link_libraries(app ${TORCH_LIBRARIES})\n"
                "set_property(TARGET app PROPERTY CXX_STANDARD 17)")
        self.project(body, languages="CXX")
        self.configure(CONDA_PREFIX=self.new)
        self.build()
        self.assertEqual(self.run_command(self.tree / "app").stdout, "2.9.1 3")
        self.tree = self.root / "wrapped"
        self.project(body, languages="CXX", include=False)
        self.detect("run", "--", *self.configure_command(), CONDA_PREFIX=self.old)
        self.build()
        self.assertEqual(self.run_command(self.tree / "app").stdout, "2.7.1 3")

    def extension(self, prefix, *flags):
        self.write("ext.cpp", EXTENSION)
        torch = prefix / "lib/python3.12/site-packages/torch"
        self.run_command("g++", "-std=c++17", "-shared", "-fPIC", "ext.cpp", "-o", "ext.so", f"-I{torch}/include", f"-I{prefix}/include",
                         f"-I{prefix}/include/python3.12", f"-L{torch}/lib", "-lc10", "-ltorch_cpu", *flags)
        return self.root / "ext.so"

    def judge(self, prefix, extension, status):
        self.run_command(prefix / "bin/python", "-c", "import torch, ext", status=status)
        return self.detect("loads", extension, status=status, **rigs.activated(prefix)).text

    def test_an_extension_under_both_releases(self):
        extension = self.extension(self.new)
        self.judge(self.new, extension, 0)
        self.assert_says(self.judge(self.old, extension, 1), "AcceleratorAllocatorConfig::instance", "another version", "2.7.1")

    def test_an_extension_with_the_other_string_abi(self):
        self.assert_says(self.judge(self.new, self.extension(self.new, "-D_GLIBCXX_USE_CXX11_ABI=0"), 1), "_GLIBCXX_USE_CXX11_ABI")

    def test_every_module_that_imports_passes(self):
        for prefix in (self.new, self.old):
            modules = [path for path in (prefix / "lib/python3.12").rglob("*.so") if ".cpython-" in path.name or ".abi3." in path.name]
            self.assertGreater(len(modules), 80)
            for module in modules:
                with self.subTest(module):
                    verdict = self.detect("loads", module, status=None, **rigs.activated(prefix))
                    first = "torch" if "torch" in str(module.relative_to(prefix)) else ""
                    truth = self.run_command(prefix / "bin/python", "-c", IMPORT, module, first, status=None)
                    self.assertEqual(verdict.returncode, truth.returncode, verdict.text + truth.text)
            for name in ("torch", "torch._C", "numpy", prefix / "lib/python3.12/site-packages/numpy"):
                self.detect("loads", name, **rigs.activated(prefix))


if __name__ == "__main__":
    script_test.main()
