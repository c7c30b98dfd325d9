"""Switches, pins and reconfiguring."""

import script_test
from harness import DETECT, SOURCE
from versioned import OnEachCMake

SHOW = 'message(STATUS "sees ${USE_DISTRIBUTED} ${USE_GLOO_IBVERBS} ${USE_NCCL} ${Gloo_LIBRARY}.")'


class Cache(OnEachCMake):
    def setUp(self):
        super().setUp()
        self.layout("""
            "A" = [{ install = "gloo", verbs = 1 }, { install = "verbs" }, { install = "nccl" }]
            "B" = [{ install = "gloo", verbs = 1 }, { install = "verbs" }]
        """)
        self.a, self.b = self.root / "A", self.root / "B"
        self.project('option(USE_GLOO_IBVERBS "" OFF)\n' + SHOW)

    def test_an_active_environment_needs_no_flags(self):
        self.configure(CONDA_PREFIX=self.a)
        self.assert_cache(USE_DISTRIBUTED="ON", USE_GLOO_IBVERBS="ON", USE_NCCL=None, Gloo_FOUND=None,
                          Gloo_LIBRARY=self.a / "lib/libgloo.a", ClusterDetect_CONDA_PREFIX=self.a)

    def test_a_second_configure_changes_and_says_nothing(self):
        first = self.configure(CONDA_PREFIX=self.a)
        cache = self.cache()
        second = self.configure(CONDA_PREFIX=self.a)
        self.assertEqual(self.cache(), {**cache, "ClusterDetect_DIR": cache["ClusterDetect_DIR"]})
        self.assertEqual(*([line for line in text.splitlines() if line.startswith("--  ")] for text in (first, second)))

    def test_distributed_off_survives_ninja_and_can_be_undone(self):
        self.configure(CONDA_PREFIX=self.a, USE_DISTRIBUTED="0")
        off = dict(USE_DISTRIBUTED="OFF", USE_GLOO_IBVERBS="OFF", USE_IBVERBS="OFF", USE_NCCL="OFF", Gloo_LIBRARY=None)
        self.assert_cache(**off)
        self.ninja_reconfigures()
        self.assert_cache(**off)
        output = self.configure(CONDA_PREFIX=self.a, USE_DISTRIBUTED="1")
        self.assert_says(output, "USE_DISTRIBUTED changed from OFF to ON")
        self.assert_cache(USE_GLOO_IBVERBS="ON", USE_NCCL=None, NCCL_LIBRARY=self.a / "lib/libnccl.so")
        self.configure("-DUSE_DISTRIBUTED=no")
        self.assert_cache(**{**off, "USE_DISTRIBUTED": "no"}, NCCL_LIBRARY=None)

    def test_distributed_off_hides_but_keeps_a_users_on(self):
        self.write("source/child/CMakeLists.txt", 'cmake_minimum_required(VERSION 3.12)\noption(USE_NCCL "" ON)\n' + SHOW)
        self.project("add_subdirectory(child)")
        self.assert_says(self.configure("-DUSE_NCCL=ON", USE_DISTRIBUTED="0"), "sees OFF OFF OFF")
        self.assert_cache(USE_NCCL="ON")

    def test_verbs_switch_survives_ninja(self):
        for value, expected in (("0", "OFF"), ("1", "ON")):
            self.configure(CONDA_PREFIX=self.a, USE_GLOO_IBVERBS=value)
            self.ninja_reconfigures()
            self.assert_cache(USE_GLOO_IBVERBS=expected, USE_IBVERBS=expected, Gloo_LIBRARY=self.a / "lib/libgloo.a")

    def test_on_that_cannot_be_met_stops_and_is_not_remembered(self):
        self.assert_says(self.configure(status=1, USE_GLOO_IBVERBS="1"), "USE_GLOO_IBVERBS=1 in the environment cannot be met", "fix:")
        self.configure()
        self.assert_cache(USE_GLOO_IBVERBS="OFF")

    def test_a_mistyped_switch_stops(self):
        self.assert_says(self.configure("-DUSE_DISTRIBUTED=of", status=1), "USE_DISTRIBUTED=of is neither on")

    def test_entries_follow_the_environment_and_the_users_stay(self):
        verbs = self.a / "lib/libibverbs.so"
        self.configure(CONDA_PREFIX=self.a, PATH=f"{self.a}/bin:/usr/bin", NCCL_HOME=self.a)
        self.configure(f"-DIBVERBS_LIBRARIES={verbs}")  # equal to what was detected
        output = self.configure(CONDA_PREFIX=self.b)
        self.assert_cache(Gloo_LIBRARY=self.b / "lib/libgloo.a", NCCL_LIBRARY=None,
                          IBVERBS_LIBRARIES=verbs, IBVERBS_INCLUDE_DIRS=self.a / "include")
        self.assert_says(output, "Gloo_LIBRARY changed from", f"CONDA_PREFIX changed from {self.a} to {self.b}",
                         "NCCL_LIBRARY removed", "pinned by IBVERBS_LIBRARIES")
        self.configure("-UIBVERBS_LIBRARIES")
        self.assert_cache(IBVERBS_LIBRARIES=self.b / "lib/libibverbs.so")

    def test_a_deleted_library_is_removed(self):
        self.configure(CONDA_PREFIX=self.a)
        (self.a / "lib/libgloo.a").unlink()
        self.assert_says(self.ninja_reconfigures(), "Gloo_LIBRARY removed", "but no libgloo")
        self.assert_cache(Gloo_LIBRARY=None, Gloo_INCLUDE_DIR=None)

    def test_a_new_compiler_asks_for_a_fresh_tree(self):
        self.project(languages="CXX")
        for prefix in (self.a, self.b):
            compiler = self.write(prefix / "bin/c++", '#!/bin/sh\nexec /usr/bin/c++ "$@"\n')
            output = self.configure(CONDA_PREFIX=prefix, CXX=compiler)
        self.assert_says(output, "fresh build directory")

    def test_an_edit_of_the_cache_is_a_pin(self):
        self.configure(CONDA_PREFIX=self.a)
        cache = self.tree / "CMakeCache.txt"
        cache.write_text(cache.read_text().replace(f"\nGloo_LIBRARY:FILEPATH={self.a}", f"\nGloo_LIBRARY:FILEPATH={self.b}"))
        self.configure()
        self.assert_cache(Gloo_LIBRARY=self.b / "lib/libgloo.a", Gloo_INCLUDE_DIR=self.b / "include")

    def test_a_normal_variable_is_a_pin_and_is_not_cached(self):
        self.project(SHOW, before=f"set(Gloo_LIBRARY {self.b}/lib)")
        self.assert_says(self.configure(CONDA_PREFIX=self.a), f"{self.b}/lib/libgloo.a.")
        self.assert_cache(Gloo_LIBRARY=None, Gloo_INCLUDE_DIR=self.b / "include")

    def test_a_relative_directory_for_a_file_is_resolved_and_stays_the_users(self):
        self.assert_says(self.configure("-DGloo_LIBRARY=B/lib"), "is taken as")
        self.ninja_reconfigures(CONDA_PREFIX=self.a)
        self.assert_cache(Gloo_LIBRARY=self.b / "lib/libgloo.a")

    def test_a_pin_that_cannot_work_stops(self):
        self.assert_says(self.configure("-DNCCL_LIBRARY=/typo/libnccl.so", status=1), "does not exist", "cmake -U NCCL_LIBRARY")

    def test_what_the_project_forces_or_finds_is_no_pin(self):
        self.layout('"A/lib/libnccl.so.2" = { truncate = 200 }')
        self.project(f"""
            set(USE_GLOO_IBVERBS OFF CACHE BOOL "" FORCE)
            option(USE_GLOO "" OFF)
            find_file(NCCL_LIBRARY libnccl.so PATHS {self.a}/lib)
        """)
        self.assert_says(self.configure(CONDA_PREFIX=self.a), "own lookup set NCCL_LIBRARY to a copy that was rejected")
        self.assertNotIn("changed", self.configure())
        self.assert_cache(USE_IBVERBS="ON", Gloo_LIBRARY=self.a / "lib/libgloo.a")

    def test_what_the_project_cached_is_no_pin_for_a_find_module_either(self):
        self.project('set(USE_IBVERBS OFF CACHE BOOL "" FORCE)\noption(USE_NCCL "" OFF)\nfind_package(Gloo 0.5 REQUIRED)')
        self.configure(CONDA_PREFIX=self.a)
        self.configure()
        self.assert_cache(NCCL_LIBRARY=self.a / "lib/libnccl.so", USE_GLOO_IBVERBS="ON")

    def test_a_subprojects_requirement_counts(self):
        self.project("set(ClusterDetect_REQUIRE NCCL)\ninclude(ClusterDetect)")
        self.assertEqual(self.configure(CONDA_PREFIX=self.a).count("--   NCCL"), 1)
        self.assert_says(self.configure(CONDA_PREFIX=self.b, status=1), "NCCL is required")

    def test_a_cached_switch_that_beats_the_environment_is_named(self):
        self.assert_says(self.configure("-DUSE_DISTRIBUTED=ON", USE_DISTRIBUTED=0), "beats USE_DISTRIBUTED=0 in the environment")

    def test_a_tree_that_failed_without_us_is_repaired(self):
        self.project('find_file(Gloo_LIBRARY libgloo.a)\nif(NOT Gloo_LIBRARY)\nmessage(FATAL_ERROR no)\nendif()', include=False)
        self.configure(status=1, CONDA_PREFIX=self.a)
        self.project()
        self.configure(CONDA_PREFIX=self.a)
        self.assert_cache(Gloo_LIBRARY=self.a / "lib/libgloo.a")

    def test_a_module_missing_from_another_shell_is_kept_until_swapped(self):
        self.layout('"one" = { install = "openmpi" }\n"two" = { install = "openmpi" }')
        for name in ("one", "two", "one"):
            self.configure(PATH=f"{self.root}/{name}/bin:/usr/bin", LD_LIBRARY_PATH=f"{self.a}/lib:/other")
            self.ninja_reconfigures(PATH="/home/bin:/usr/bin", LD_LIBRARY_PATH="/other")
            self.assert_cache(MPI_C_COMPILER=self.root / name / "bin/mpicc", NCCL_LIBRARY=self.a / "lib/libnccl.so")

    def test_refresh_forgets_once(self):
        self.configure(CONDA_PREFIX=self.a, USE_MPI="0")
        self.configure("-DClusterDetect_REFRESH=ON", CONDA_PREFIX=self.b)
        self.configure()
        self.assert_cache(USE_MPI=None, ClusterDetect_REFRESH=None, Gloo_LIBRARY=self.b / "lib/libgloo.a")

    def test_a_target_that_is_not_linux(self):
        self.project('message(STATUS "path ${CMAKE_MODULE_PATH}.")')
        output = self.configure("-DCMAKE_SYSTEM_NAME=Windows", CONDA_PREFIX=self.a)
        self.assert_says(output, "not Linux", "share/cmake/ClusterDetect.")
        self.assert_cache(USE_DISTRIBUTED=None, USE_IBVERBS="OFF", USE_GLOO=None, Gloo_LIBRARY=None)

    def test_detect_cmake_is_fit_for_dash_c(self):
        hints = self.write("hints.cmake", self.run_command(DETECT, "--cmake", CONDA_PREFIX=self.a).stdout)
        self.project(include=False)
        self.configure("-DUSE_IBVERBS=OFF", "-C", hints)
        self.assert_cache(Gloo_LIBRARY=self.a / "lib/libgloo.a", USE_IBVERBS="OFF")

    def test_a_tree_in_the_first_format_still_opens(self):
        self.check_stored_tree("cache-format-1.txt")

    def test_a_tree_in_the_second_format_still_opens(self):
        self.check_stored_tree("cache-format-2.txt")

    def check_stored_tree(self, fixture):
        stored = (SOURCE / "tests/cmake" / fixture).read_text()
        self.write("tree/CMakeCache.txt", stored.replace("@ROOT@", str(self.root)))
        self.configure()
        self.assert_cache(USE_MPI="OFF", Gloo_LIBRARY=self.a / "lib/libgloo.a")
        self.configure(CONDA_PREFIX=self.b)
        self.assert_cache(Gloo_LIBRARY=self.b / "lib/libgloo.a", IBVERBS_LIBRARIES=self.a / "lib/libibverbs.so")


if __name__ == "__main__":
    script_test.main()
