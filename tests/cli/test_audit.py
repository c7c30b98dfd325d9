"""`detect audit` on trees that were made without ClusterDetect, and on binaries."""

import json
import shutil

import jsonschema
import script_test
from harness import SOURCE, Scenario

PROGRAM = "#include <nccl.h>\nint version(void) { int v; ncclGetVersion(&v); return v; }"


class Audit(Scenario):
    def setUp(self):
        super().setUp()
        self.layout('"old" = { install = "nccl", minor = 18 }\n"new" = { install = "nccl", minor = 29 }')
        self.old, self.new = self.root / "old", self.root / "new"
        self.write("source/uses.h", PROGRAM)
        self.write("source/lib.c", '#include "uses.h"')
        self.write("source/main.c", '#ifdef ABSENT\n#include <nccl.h>\n#endif\nint version(void);\nint main(void) { return !version(); }')

    def audit(self, path, **options):
        report = json.loads(self.detect("audit", "--json", path, **options).stdout)
        jsonschema.validate(report, json.loads((SOURCE / "docs/schema/audit.json").read_text()))
        return report["packages"].get("nccl", [None])[0]

    def versions(self, finding):
        return [[use["version"] for use in finding[stage]] for stage in ("compiled", "linked", "loaded")]

    def cmake_tree(self, generator, headers, more=""):
        shutil.rmtree(self.tree, ignore_errors=True)
        self.project(f"""add_library(part STATIC lib.c)
            target_include_directories(part PRIVATE ${{MY_INCLUDE}})
            add_executable(app main.c)
            target_link_libraries(app part ${{MY_LIBRARY}})
            {more}""", languages="C", include=False)
        self.run_command("cmake", "-S", self.source, "-B", self.tree, "-G", generator, f"-DMY_INCLUDE={headers}/include", f"-DMY_LIBRARY={self.old}/lib/libnccl.so")

    def test_cmake_trees_before_and_after_the_build(self):
        for generator in ("Ninja", "Unix Makefiles"):
            for headers, status in ((self.old, 0), (self.new, 1)):
                self.cmake_tree(generator, headers)
                for _ in ("configured", "built"):
                    with self.subTest(generator=generator, headers=headers.name, stage=_):
                        finding = self.audit(self.tree, status=status)
                        self.assertEqual(self.versions(finding), [["2.29.5" if status else "2.18.5"], ["2.18.5"], ["2.18.5"]])
                        self.assertIn("MY_INCLUDE", finding["compiled"][0]["cause"])
                        self.assertIn("MY_LIBRARY", finding["linked"][0]["cause"])
                    self.run_command("cmake", "--build", self.tree)

    def test_a_header_that_the_compiler_did_not_read_is_no_mix(self):
        for generator in ("Ninja", "Unix Makefiles"):
            self.cmake_tree(generator, self.old, f"target_include_directories(app PRIVATE {self.new}/include)")
            self.run_command("cmake", "--build", self.tree)
            self.audit(self.tree)

    def test_the_fix_for_another_copy_on_the_library_path_works(self):
        self.cmake_tree("Ninja", self.old)
        fix = self.audit(self.tree, status=1, LD_LIBRARY_PATH=self.new / "lib")["fix"]
        self.run_command("sh", "-ec", f'{fix}; "$0" audit tree', self.detect("--version").args[0], LD_LIBRARY_PATH=self.new / "lib")

    def test_a_meson_tree(self):
        self.write("source/meson.build", f"project('p', 'c')\nexecutable('app', 'main.c', 'lib.c', c_args: '-I{self.new}/include', "
                                         f"link_args: ['-L{self.old}/lib', '-lnccl', '-Wl,-rpath,{self.old}/lib'])")
        self.run_command("meson", "setup", self.tree, self.source)
        self.assert_says(self.detect("audit", self.tree, status=1).stdout, f"-lnccl with -L{self.old}/lib", "fix:", "2.29.5", "2.18.5")

    def test_a_tree_that_was_built_under_run(self):
        self.write("source/Makefile", "app: main.o lib.o\n\t$(CC) $^ -lnccl -o $@")
        self.detect("run", "--", "make", "-C", self.source, CONDA_PREFIX=self.new)
        finding = self.audit(self.source)
        self.assertEqual((self.versions(finding), finding["compiled"][0]["path"]), ([["2.29.5"]] * 3, f"{self.new}/include/nccl.h"))

    def test_binaries_in_a_directory_and_in_a_wheel(self):
        (self.root / "out").mkdir()
        self.run_command("cc", "-shared", "-fPIC", "source/lib.c", f"-I{self.old}/include", self.old / "lib/libnccl.so", f"-Wl,-rpath,{self.old}/lib", "-o", "out/ext.so")
        shutil.move(shutil.make_archive(self.root / "demo", "zip", self.root / "out"), self.root / "demo.whl")
        for path in ("out", "demo.whl", "out/ext.so"):
            self.assertEqual(self.versions(self.audit(path)), [[], ["2.18.5"], ["2.18.5"]])
            self.audit(path, status=1, LD_LIBRARY_PATH=self.new / "lib")

    def test_bad_input(self):
        self.write("damaged.whl", "text")
        self.write("broken/build.ninja", "nonsense")
        for path, cause in (("absent", "does not exist"), ("source/lib.c", "is not a directory"), ("damaged.whl", "cannot unpack"), ("broken", "ninja cannot read")):
            self.assert_says(self.detect("audit", path, status=2).stderr, cause)
        self.assertIsNone(self.audit("source"))


if __name__ == "__main__":
    script_test.main()
