"""Property: a path that is accepted comes out of real CMake, a real shell, pkg-config and JSON unchanged."""

import random
import shlex
import shutil

import script_test
from harness import HERMETIC, MODULES, Scenario

PIECES = [" ", "'", '"', "\\", "$", "${HOME}", "$(id)", "`id`", "@", "@CMAKE_VERSION@", "#", "(", ")", "[", "]", "[x]", "]]", ";", ",",
          "*", "?", "&", "|", "<", ">", "$<", "%", "%41", "=", "\t", "\n", "é", "名", "~", "!", "{", "}", "\\n", "a", "NOTFOUND"]


class Paths(Scenario):
    def test_seeded_names(self):
        self.layout('"seed" = { install = "nccl" }')
        self.project('find_package(NCCL REQUIRED)\nget_target_property(seen NCCL::nccl IMPORTED_LOCATION)\n'
                     'file(WRITE ${CMAKE_BINARY_DIR}/seen "${seen}|${NCCL_LIBRARY}")')
        self.write("show.cmake", 'include(${CMAKE_CURRENT_LIST_DIR}/hints.cmake)\nfile(WRITE seen "${NCCL_LIBRARY}")')
        chance = random.Random(2)
        accepted = 0
        for name in [f"x{piece}x" for piece in PIECES] + ["x" + "".join(chance.choices(PIECES, k=4)) + "x" for _ in range(25)]:
            with self.subTest(name=name):
                prefix = self.root / name
                shutil.copytree(self.root / "seed", prefix, symlinks=True)
                self.environment["CONDA_PREFIX"] = str(prefix)
                nccl = self.report(*HERMETIC)["packages"]["nccl"]
                if not nccl["found"]:
                    self.assertEqual(nccl["reason"], "unsafe-path")
                    continue
                accepted += 1
                self.check_everywhere(str(prefix / "lib/libnccl.so"), nccl["library"])
        self.assertGreater(accepted, 40)

    def check_everywhere(self, library, in_json):
        self.assertEqual(in_json, library)
        self.write("hints.sh", self.detect("--env", *HERMETIC).stdout)
        self.assertEqual(self.run_command("sh", "-c", '. ./hints.sh; printf %s "$NCCL_LIBRARY"').stdout, library)
        self.write("hints.cmake", self.detect("--cmake", *HERMETIC).stdout)
        self.run_command("cmake", "-P", "show.cmake")
        self.assertEqual((self.root / "seen").read_text(), library)
        self.detect("emit", "deps", *HERMETIC)
        flags = self.run_command("pkg-config", "--libs", "nccl", PKG_CONFIG_PATH="deps/lib/pkgconfig").stdout
        words = " ".join(shlex.split(flags)).replace(" -l:", "/")
        self.assertIn(library.encode(), words.encode(errors="surrogateescape"))
        shutil.rmtree(self.tree, ignore_errors=True)
        self.configure(*HERMETIC)
        # Now it comes from the cache and from the memory of the environment.
        self.run_command("cmake", self.tree, f"-DClusterDetect_DIR={MODULES}", CONDA_PREFIX="")
        self.assertEqual((self.tree / "seen").read_text(), f"{library}|{library}")


if __name__ == "__main__":
    script_test.main()
