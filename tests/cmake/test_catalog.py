"""Packages and profiles that a user describes work as the built-in ones do."""

import json
import shutil

import script_test
from harness import DETECT, MODULES
from projects import APP, USES_RESULTS, VERBS_MAIN, Unedited

WARP = "# Our interconnect\nName: Warp\nHeader: warp/warp.h\nLibrary: warp\nSymbols: warp_init\n"
MAIN = '#include <stdio.h>\n#include <warp/warp.h>\nint main(void) { printf("%d", warp_init()); }'
USES_TARGET = "find_package(Warp REQUIRED)\n" + APP + "target_link_libraries(app Warp::warp)"


class Described(Unedited):
    def setUp(self):
        super().setUp()
        self.layout("""
            "E/include/warp/warp.h" = "#define WARP_MAJOR 3\\n#define WARP_MINOR 1\\nint warp_init(void);\\nint warp_more(void);"
            "E/lib/libwarp.so.1" = { c = "int warp_init() { return 7; }", soname = "libwarp.so.1" }
            "E/lib/libwarp.so" = { link = "libwarp.so.1" }
        """)
        self.file = self.root / "my catalog/Warp.package"
        self.file.parent.mkdir()
        self.file.write_text(WARP)
        self.environment["ClusterDetect_CATALOG"] = str(self.file.parent)

    def included(self, body, main=MAIN, *arguments, **options):
        self.unedited(body, main, include=True)
        return self.plain(f"-DClusterDetect_DIR={MODULES}", *arguments, **options)

    def found(self, *arguments, name="warp", **options):
        return json.loads(self.run_command(DETECT, "--json", "--with", name, *arguments, **options).stdout)["packages"][name]


class Using(Described):
    def test_find_package_and_a_later_configure_without_the_variable(self):
        self.included(USES_TARGET)
        self.assertEqual(self.output(), "7")
        del self.environment["ClusterDetect_CATALOG"]
        self.ninja_reconfigures()
        self.assertEqual(self.output(), "7")

    def test_as_a_cmake_variable_with_a_hint(self):
        shutil.copytree(self.conda, self.root / "site", symlinks=True)
        self.file.write_text(WARP + "Root-Hints: WARP_HOME")
        self.included(USES_TARGET, MAIN, f"-DClusterDetect_CATALOG=;{self.file.parent}/", f"-DWARP_HOME={self.root}/site", ClusterDetect_CATALOG="")
        self.assert_cache(Warp_LIBRARY=self.root / "site/lib/libwarp.so")

    def test_a_projects_own_lookups(self):
        self.check("find_path(INC warp/warp.h)\nfind_library(LIB warp)\n" + USES_RESULTS, "7", main=MAIN)
        self.check(APP + "target_link_libraries(app warp)", "7", main=MAIN)

    def test_a_header_outside_any_directory_keeps_its_companions(self):
        self.write("E/include/warp.h", '#include "warp_types.h"\n')
        self.write("E/include/warp_types.h", "#include <warp/warp.h>\n")
        self.file.write_text(WARP.replace("warp/warp.h", "warp.h"))
        self.check(APP + "target_link_libraries(app warp)", "7", main=MAIN.replace("warp/warp.h", "warp.h"))

    def test_a_module_that_is_loaded_without_the_include(self):
        self.unedited(f"set(CMAKE_MODULE_PATH {MODULES}/modules)\nfind_package(IBVerbs REQUIRED)\n" + APP + "target_link_libraries(app IBVerbs::IBVerbs)", VERBS_MAIN)
        self.plain()
        self.assertEqual(self.output(), "65 65")

    def test_explain_emit_and_verify(self):
        self.assert_says(self.run_command(DETECT, "explain", "warp").text, "libwarp.so")
        self.run_command(DETECT, "emit", "--with", "Warp", self.root / "out")
        self.assertIn("Warp::warp", next((self.root / "out").rglob("FindWarp.cmake")).read_text())
        self.assert_says(self.run_command(DETECT, "verify", "--only", "warp").text, f"Warp loads from {self.conda}/lib")

    def test_a_capture_carries_the_description(self):
        self.run_command(DETECT, "capture", self.root / "capture.json")
        here = self.found()
        shutil.rmtree(self.file.parent)
        self.assertEqual(self.found("--replay", self.root / "capture.json"), here)

    def test_nodes_need_not_see_the_files(self):
        self.write("launch", '#!/bin/sh\nunset ClusterDetect_CATALOG\nexec "$@"\n')
        (self.root / "launch").chmod(0o755)
        self.run_command(DETECT, "cluster", "--with", "Warp", "--only", "limits", "--output", self.root / "out", "--", self.root / "launch", status=None)
        report = json.loads(next((self.root / "out").iterdir()).read_text())
        self.assertEqual(report["packages"]["warp"]["library"], f"{self.conda}/lib/libwarp.so")

    def test_a_profile(self):
        self.write("my catalog/sim.profile", "Name: sim\nVerbs-Switches: SIM_RDMA\n")
        self.unedited("", name="Sim")
        self.wrapped()
        self.assert_cache(SIM_RDMA="ON")
        self.wrapped("-DUSE_DISTRIBUTED=OFF")
        self.assert_cache(SIM_RDMA="OFF")

    def test_a_file_amends_the_built_in_package_of_its_name(self):
        self.layout('"site" = { install = "nccl", minor = 20 }')
        self.write("my catalog/site.package", "Name: NCCL\nRoot-Hints: SITE_NCCL")
        self.assertEqual(self.found(name="nccl", SITE_NCCL=self.root / "site")["version"], "2.20.5")


class Parts(Described):
    def test_every_library_is_linked_and_verified(self):
        self.file.write_text(WARP + "Library: warpmore\nVersion-Macros: WARP_MAJOR WARP_MINOR")
        self.assertEqual(self.found()["reason"], "no-library")
        self.layout('"E/lib/libwarpmore.so" = { c = "int warp_more() { return 8; }", soname = "libwarpmore.so" }')
        self.included(USES_TARGET.replace("Warp REQUIRED", "Warp 3.1 EXACT REQUIRED"), MAIN.replace("warp_init", "warp_more"))
        self.assertEqual(self.output(), "8")
        self.layout('"E/lib/libwarpmore.so" = { truncate = 100 }')
        self.assertEqual(self.found()["reason"], "damaged")

    def test_a_required_package_brings_its_headers(self):
        self.layout('"verbs" = { install = "verbs", release = "50" }')
        shutil.rmtree(self.conda / "include/infiniband")
        self.file.write_text(WARP + "Requires: ibverbs")
        self.included(USES_TARGET, VERBS_MAIN, f"-DIBVerbs_ROOT={self.root}/verbs")
        self.assertEqual(self.output().split()[0], "50")

    def test_subdirectories(self):
        for part, name in (("include", "warp"), ("lib", "libwarp.so"), ("lib", "libwarp.so.1")):
            (self.conda / part / "warp-3").mkdir(exist_ok=True)
            (self.conda / part / name).rename(self.conda / part / "warp-3" / name)
        self.file.write_text(WARP + "Include-Subdirs: warp-*\nLibrary-Subdirs: warp-3/")
        self.included(USES_TARGET)
        self.assertEqual(self.output(), "7")

    def test_rdma_core_is_one_install(self):
        body = "find_package(IBVerbs REQUIRED COMPONENTS mlx5 efa rdmacm)\n" + APP + "target_link_libraries(app IBVerbs::mlx5 IBVerbs::efa IBVerbs::rdmacm)"
        main = "#include <infiniband/mlx5dv.h>\n#include <rdma/rdma_cma.h>\nvoid* volatile used[] = {mlx5dv_query_device, rdma_create_id};\nint main(void) {}"
        self.included(body, main)  # The environment has verbs alone, so all comes from the machine.
        self.assertEqual(self.output(), "")
        self.assertNotIn(str(self.conda), self.cache()["IBVERBS_LIBRARIES"])

    def test_rdmacm_follows_the_chosen_verbs(self):
        self.layout("""
            "site" = { install = "verbs", release = "50" }
            "site/include/rdma/rdma_cma.h" = ""
            "site/lib/librdmacm.so" = { c = "void rdma_create_id() {}", soname = "librdmacm.so.1" }
        """)
        self.assertEqual(self.found(name="rdmacm", IBVerbs_ROOT=self.root / "site")["library"], f"{self.root}/site/lib/librdmacm.so")


class Reading(Described):
    def test_as_other_editors_save_it(self):
        clean = self.found()
        untidy = "\n  NAME :Warp  # ours\n\nheader:\twarp/warp.h \nLIBRARY: warp,\nsymbols: warp_init\nroot_hints:\n"
        for data in (untidy.encode(), WARP.replace("\n", "\r\n").encode("utf-8-sig"), WARP.replace("\n", "\r").encode(),
                     WARP[WARP.index("Name"):].encode("utf-8-sig"), WARP.encode("utf-16"), WARP.replace(": ", ":\u00a0").encode()):
            with self.subTest(data):
                self.file.write_bytes(data)
                self.assertEqual(self.found(), clean)
                self.included(USES_TARGET)
                self.start_afresh()

    def test_mistakes_name_their_line(self):
        for text, line, cause in ((WARP.replace("Header", "Haeder"), 3, "Haeder"), (WARP.replace("Symbols", "#"), 1, "Symbols"),
                                  (WARP + "no colon", 6, "Key: value"), (WARP + "Format: 2", 6, "format 1"),
                                  (WARP + "Requires: Nothing", 6, "Nothing"), (WARP + "Requires: Warp", 6, "circle"),
                                  (WARP + "Targets: a)b", 6, "a)b"), (WARP + "Strategy: magic", 6, "magic")):
            with self.subTest(text):
                self.file.write_text(text)
                self.assert_says(self.run_command(DETECT, status=2).text, f"Warp.package:{line}:", cause)
                self.assert_says(self.included("", status=1), f"Warp.package:{line}:")

    def test_limits_and_a_missing_directory(self):
        self.file.write_text(WARP + "#" * 70000)
        self.assert_says(self.run_command(DETECT, status=2).text, "larger than 64 KB")
        self.assert_says(self.run_command(DETECT, status=2, ClusterDetect_CATALOG="/gone").text, "/gone is not a directory")


if __name__ == "__main__":
    script_test.main()
