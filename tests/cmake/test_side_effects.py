"""An answer of `detect run` leaves the project's other libraries and its installed files as they would be."""

import os

import script_test
from projects import FINDS_NCCL, FINDS_VERBS, NCCL_MAIN, VERBS_MAIN, Unedited

USES_HIREDIS = "#include <hiredis/hiredis.h>\nvoid* (*volatile used)(void) = (void* (*)(void))redisReaderCreate;\n"


class Installing(Unedited):
    def install(self, **environment):
        self.build()
        self.run_command(self.cmake, "--install", self.tree, "--prefix", self.root / "prefix", **environment)

    def test_looked_up_headers_are_installed_as_files(self):
        self.write("source/below/CMakeLists.txt", """
            find_path(VERBS infiniband/verbs.h)
            install(DIRECTORY ${VERBS}/infiniband DESTINATION include)
            file(COPY ${INC}/nccl.h DESTINATION .)
            install(FILES ${INC}/nccl.h DESTINATION include)
            install(FILES ${CMAKE_CURRENT_BINARY_DIR}/nccl.h DESTINATION copied)
        """)
        for policy in ("NEW", "OLD")[:1 if "cmake-4" in self.cmake else 2]:
            self.check(f"cmake_policy(SET CMP0082 {policy})\n" + FINDS_NCCL + "add_subdirectory(below)", "29 29")
            self.install(DESTDIR=self.root / "stage")
            prefix = self.root / f"stage{self.root}/prefix"
            for installed, header in (("include/nccl.h", "nccl.h"), ("copied/nccl.h", "nccl.h"),
                                      ("include/infiniband/verbs.h", "infiniband/verbs.h")):
                self.assertEqual((prefix / installed).resolve(), prefix / installed)
                self.assertEqual((prefix / installed).read_text(), (self.conda / "include" / header).read_text())

    def test_another_header_of_the_replaced_directory_is_installed_as_a_file(self):
        self.layout('"toolkit" = [{ install = "nccl", minor = 28 }, { install = "cuda" }]')
        self.write("toolkit/include/vector_types.h", "// the toolkit's")
        self.check(FINDS_NCCL.replace("nccl.h)", f"nccl.h HINTS {self.root}/toolkit/include)") +
                   "install(FILES ${INC}/vector_types.h DESTINATION include)", "29 29")
        for _ in range(2):
            self.install()
            self.assertFalse((self.root / "prefix/include/vector_types.h").is_symlink())
            self.assertIn("the toolkit's", (self.root / "prefix/include/vector_types.h").read_text())

    def test_an_installed_file_names_the_real_directory(self):
        self.write("source/app-config.in", "#!/bin/sh\necho '-I@INC@; [\\n'\n")
        self.check(FINDS_NCCL + "configure_file(app-config.in app-config @ONLY)\n"
                   "install(PROGRAMS ${CMAKE_BINARY_DIR}/app-config DESTINATION bin)", "29 29")
        self.install()
        script = self.root / "prefix/bin/app-config"
        self.assertEqual(script.read_text(), f"#!/bin/sh\necho '-I{self.conda}/include; [\\n'\n")
        self.assertTrue(os.access(script, os.X_OK))

    def test_a_project_without_install_rules_gets_none(self):
        self.check(FINDS_NCCL, "29 29")
        self.run_command("ninja", "-C", self.tree, "install", status=1)

    def test_the_environment_does_not_replace_the_projects_own_library(self):
        self.layout('"E/lib/libmine.so" = { c = "int mine(void) { return 1; }", soname = "libmine.so" }')
        self.write("source/mine.c", "int mine(void) { return 0; }")
        self.check(FINDS_NCCL + "add_library(mine SHARED mine.c)\ntarget_link_libraries(app mine)\ninstall(TARGETS app mine)", "29 29",
                   main="int mine(void);\n" + NCCL_MAIN.replace("); }", "); return mine(); }"))
        self.install()
        self.assertEqual(self.run_command("prefix/bin/app").stdout, "29 29")

    def test_an_installed_program_is_not_given_a_lesser_copy_of_another_library(self):
        hiredis = self.run_command("sh", "-c", "realpath $(cc -print-file-name=libhiredis.so)").stdout.strip()
        soname = self.run_command("sh", "-c", f"readelf -d {hiredis} | grep -o 'libhiredis[^]]*'").stdout.strip()
        self.layout(f'"E/lib/{soname}" = {{ c = "", soname = "{soname}" }}')
        body = FINDS_VERBS + "target_link_libraries(app hiredis)\ninstall(TARGETS app)"
        self.unedited(body, USES_HIREDIS + "#include <infiniband/verbs.h>\nint main(void) { return !ibv_get_device_list; }")
        self.assert_says(self.wrapped(), f"a run path to it would load {self.conda}/lib/{soname}, which lacks symbols of {hiredis}")
        self.install()
        self.run_command("prefix/bin/app")
        # A copy that has all of its symbols is no reason to give the environment's verbs up.
        self.run_command("cp", hiredis, self.conda / "lib" / soname)
        self.check(body, "65 65", main=USES_HIREDIS + VERBS_MAIN)

    def test_the_systems_copies_of_our_own_libraries_are_no_reason_to_yield(self):
        self.layout('"E/lib/libmlx5.so" = { c = "", soname = "libmlx5.so" }')
        self.check("add_executable(app main.c)\ntarget_link_libraries(app mlx5 ibverbs)\ninstall(TARGETS app)", "65 65", main=VERBS_MAIN)


class Neighbours(Unedited):
    def setUp(self):
        super().setUp()
        self.layout("""
            "toolkit" = [{ install = "nccl", minor = 28 }, { install = "cuda" }]
            "toolkit/lib/libbeside.so" = { c = "int beside(void) { return 0; }", soname = "libbeside.so" }
        """)

    def test_an_unrelated_library_beside_the_replaced_one(self):
        start = FINDS_NCCL.replace("nccl)", f"nccl HINTS {self.root}/toolkit/lib)") + "get_filename_component(DIR ${LIB} DIRECTORY)\n"
        for use in ("target_link_libraries(app ${DIR}/libbeside.so)",
                    "target_link_directories(app PRIVATE ${DIR})\ntarget_link_libraries(app beside)",
                    "find_library(BESIDE beside PATHS ${DIR} NO_DEFAULT_PATH REQUIRED)\ntarget_link_libraries(app ${BESIDE})"):
            with self.subTest(use):
                self.check(start + use, "29 29", main="int beside(void);\n" + NCCL_MAIN.replace("); }", "); return beside(); }"))

    def test_an_unrelated_header_beside_the_systems(self):
        self.check(FINDS_VERBS + "find_path(STDIO stdio.h PATHS ${INC} NO_DEFAULT_PATH REQUIRED)", "65 65", main=VERBS_MAIN)
        self.assert_cache(STDIO="/usr/include")


if __name__ == "__main__":
    script_test.main()
