"""A tree gives the answer that a fresh one would, whatever has happened to it."""

import os
import random
import shutil
import time

import script_test
from harness import BUILD, MODULES
from projects import APP, FINDS_NCCL, NCCL_MAIN, USES_RESULTS, VERBS_MAIN, Unedited

OUR_TARGET = "find_package(NCCL REQUIRED)\n" + APP + "target_link_libraries(app NCCL::nccl)\n"
ARCHIVE = '{ kind = "archive", c = "int ncclGetVersion(int* v) { *v = 29900; }" }'


class WithTheInclude(Unedited):
    def included(self, body=None, *arguments, before="", **options):
        if body is not None:
            self.unedited(body, include=True, before=before)
        return self.configure(*arguments, **options)

    def test_options_after_the_include_count_from_the_first_configure(self):
        self.layout(f'"E/lib/libnccl_static.a" = {ARCHIVE}')
        for _ in range(2):
            text = self.included('option(USE_STATIC_NCCL "" ON)\n' + OUR_TARGET)
            self.assertEqual(self.output(), "29 99")
        self.assertNotIn("changed", text)

    def test_options_after_the_find_never_count(self):
        self.layout(f'"E/lib/libnccl_static.a" = {ARCHIVE}')
        for _ in range(2):
            self.included(OUR_TARGET + 'option(USE_STATIC_NCCL "" ON)\n')
            self.assertEqual(self.output(), "29 29")

    def test_a_default_of_on_means_if_available_but_the_users_on_does_not(self):
        options = ["-DCMAKE_DISABLE_FIND_PACKAGE_IBVerbs=ON"]
        for _ in range(2):
            self.included("", *options, before='option(USE_IBVERBS "" ON)')
            self.assert_cache(USE_IBVERBS="OFF")
        self.included(None, "-DCMAKE_DISABLE_FIND_PACKAGE_IBVerbs=OFF")
        self.assert_cache(USE_IBVERBS="ON")
        self.start_afresh()
        self.assert_says(self.included(None, *options, "-DUSE_IBVERBS=ON", status=1), "USE_IBVERBS=ON cannot be met")

    def test_a_later_requirement_moves_the_target_too(self):
        self.layout('"new" = { install = "nccl", minor = 31 }')
        self.included(OUR_TARGET + 'set(ClusterDetect_REQUIRE "NCCL>=2.30")\ninclude(ClusterDetect)', LIBRARY_PATH="/none", CPATH=self.root / "new/include")
        self.assert_cache(NCCL_LIBRARY=self.root / "new/lib/libnccl.so")
        self.assertEqual(self.output(), "31 31")

    def test_what_findmpi_found_after_we_refused_is_no_pin(self):
        self.layout('"M" = { install = "openmpi" }\n"M/lib/libmpi.so.40" = { truncate = 100 }')
        body = f'set(MPI_C_COMPILER {self.root}/M/bin/mpicc CACHE FILEPATH "" FORCE)\n' + OUR_TARGET.replace("NCCL REQ", "NCCL 2 REQ")
        self.included(body + 'message(FATAL_ERROR "later")', status=1)
        self.included(body)
        self.assertEqual(self.output(), "29 29")

    def test_a_remembered_pin_whose_file_is_gone_is_dropped(self):
        self.layout('"old" = { install = "nccl" }')
        self.included(OUR_TARGET, NCCL_LIBRARY=self.root / "old/lib/libnccl.so")
        shutil.rmtree(self.root / "old")
        self.ninja_reconfigures()
        self.assertEqual(self.output(), "29 29")

    def test_an_edit_after_a_failed_configure_stays(self):
        self.layout('"mine" = { install = "nccl", minor = 20 }')
        self.included(OUR_TARGET + 'message(FATAL_ERROR "later")', status=1)
        cache = self.tree / "CMakeCache.txt"
        time.sleep(0.02)
        cache.write_text(cache.read_text().replace(f"\nNCCL_LIBRARY:FILEPATH={self.conda}", f"\nNCCL_LIBRARY:FILEPATH={self.root}/mine"))
        self.included(OUR_TARGET)
        self.assertEqual(self.output(), "20 20")

    def test_an_installed_library_does_not_follow_the_switches_of_its_user(self):
        self.write("lib/FooConfig.cmake", "include(CMakeFindDependencyMacro)\nfind_dependency(ClusterDetect)\ninclude(ClusterDetect)\nfind_dependency(NCCL)")
        body = f"find_package(Foo REQUIRED PATHS {self.root}/lib)\n" + APP + "target_link_libraries(app NCCL::nccl)"
        for include in (False, True):
            self.unedited(body, include=include, before='option(USE_NCCL "" OFF)\noption(USE_DISTRIBUTED "" OFF)')
            self.configure()
            self.assertEqual(self.output(), "29 29")
            self.assert_cache(USE_NCCL="OFF", USE_IBVERBS="OFF" if include else None)
            self.start_afresh()

    def test_an_include_inside_a_function(self):
        self.unedited("function(inner)\nfind_package(ClusterDetect)\ninclude(ClusterDetect)\nendfunction()\n"
                      "function(outer)\ninner()\nendfunction()\nouter()\n" + OUR_TARGET)
        self.configure()
        self.assertEqual(self.output(), "29 29")

    def test_config_files_are_read_as_without_us(self):
        self.layout('"G" = { install = "gloo" }')
        self.write("G/share/cmake/Gloo/GlooConfig.cmake", "add_library(gloo INTERFACE IMPORTED)")
        self.write("odd/RCCLConfig.cmake", "add_library(roc::rccl INTERFACE IMPORTED)")
        body = ("find_package(UCX REQUIRED)\nfind_package(UCX REQUIRED)\nfind_package(Gloo REQUIRED)\nfind_package(RCCL REQUIRED)\n"
                "foreach(name ucx::ucp UCX::ucp gloo Gloo::gloo roc::rccl)\nget_target_property(unused ${name} TYPE)\nendforeach()")
        for _ in range(2):
            self.included(body, f"-DGloo_DIR={self.root}/G/share/cmake/Gloo", f"-DRCCL_DIR={self.root}/odd")
            self.assert_cache(Gloo_LIBRARY=self.root / "G/lib/libgloo.a")

    def test_a_config_file_that_was_moved_is_not_read(self):
        self.write("E/lib/cmake/NCCL/NCCLConfig.cmake", 'set(prefix "/where/it/was/built")\nmessage(FATAL_ERROR moved)')
        self.included(OUR_TARGET)
        self.assertEqual(self.output(), "29 29")


class UnderRun(Unedited):
    def test_a_tree_that_worked_without_us(self):
        self.layout('"mine" = { install = "nccl", minor = 20 }')
        self.unedited("find_path(INC infiniband/verbs.h)\nfind_library(LIB ibverbs)\nfind_library(NCCL_LIBRARY nccl)\n" + USES_RESULTS, VERBS_MAIN)
        self.plain(f"-DNCCL_LIBRARY={self.root}/mine/lib/libnccl.so")
        text = self.wrapped()
        self.assertNotIn("pinned", text)
        self.assertEqual(self.output(), "65 65")
        self.assert_cache(NCCL_LIBRARY=self.root / "mine/lib/libnccl.so")
        shutil.rmtree(self.root / "mine")
        self.assert_says(self.wrapped(), "NCCL_LIBRARY changed from")
        self.assert_cache(NCCL_LIBRARY=self.conda / "lib/libnccl.so")

    def test_a_new_selector_beats_what_a_configure_without_us_found(self):
        self.unedited("find_package(MPI REQUIRED)")
        self.plain()
        self.assertNotIn("mpich", self.cache()["MPI_C_LIB_NAMES"])
        self.wrapped("-DMPI_EXECUTABLE_SUFFIX=.mpich")
        self.assertIn("mpich", self.cache()["MPI_C_LIB_NAMES"])

    def test_the_include_is_added_later(self):
        self.unedited("find_package(MPI REQUIRED)")
        self.wrapped()
        self.unedited("find_package(MPI REQUIRED)\n" + APP + "target_link_libraries(app ClusterDetect::MPI)", "int main(void) {}", include=True)
        self.plain(f"-DClusterDetect_DIR={MODULES}")
        self.build()

    def test_a_change_of_compiler(self):
        self.check(FINDS_NCCL, "29 29")
        self.assert_says(self.wrapped("-DCMAKE_C_COMPILER=/usr/bin/gcc"), "require your cache to be deleted")
        self.assertEqual(self.output(), "29 29")

    def test_the_next_ninja_notices_an_upgrade_whose_files_are_old(self):
        self.check(FINDS_NCCL, "29 29")
        time.sleep(0.02)
        self.layout('"E" = { install = "nccl", minor = 30 }')
        for name in ("include/nccl.h", "lib/libnccl.so.2"):
            os.utime(self.conda / name, (1000, 1000))
        self.assertEqual(self.output(), "30 30")

    def test_a_copy_of_an_answer_does_not_outlive_it(self):
        self.layout('"F" = { install = "nccl", minor = 30 }')
        body = 'find_path(INC nccl.h)\nfind_library(FOUND nccl)\nset(LIB ${FOUND} CACHE STRING "")\n' + USES_RESULTS
        self.check(body, "29 29")
        self.check(body, "30 30", CONDA_PREFIX=self.root / "F")

    def test_clusterdetect_was_moved(self):
        self.unedited(FINDS_NCCL)
        self.run_command("cmake", "--install", BUILD, "--prefix", "here")
        self.run_command("here/bin/detect", "run", "--", *self.configure_command())
        (self.root / "here").rename(self.root / "there")
        self.run_command("there/bin/detect", "run", "--", *self.configure_command())
        self.assertEqual(self.output(), "29 29")

    def test_the_users_own_include_can_be_taken_away(self):
        self.unedited("")
        own = self.write("own.cmake", 'message(STATUS "mine ran")')
        self.assertIn("mine ran", self.wrapped(f"-DCMAKE_PROJECT_INCLUDE_BEFORE={own}") + self.wrapped())
        self.assertNotIn("mine ran", self.wrapped("-UCMAKE_PROJECT_INCLUDE_BEFORE") + self.wrapped())

    def test_pytorch_gets_verbs_where_its_first_configure_failed(self):
        self.write("source/third_party/gloo/CMakeLists.txt", """
            if(USE_GLOO_IBVERBS)
              find_path(IBVERBS_INCLUDE_DIRS infiniband/verbs.h)
              find_library(IBVERBS_LIBRARIES ibverbs)
              include_directories(SYSTEM ${IBVERBS_INCLUDE_DIRS})
            endif()
            add_library(gloo STATIC ../../main.c)
            target_link_libraries(gloo PRIVATE ${IBVERBS_LIBRARIES})
        """)
        self.unedited('option(USE_GLOO_IBVERBS "" OFF)\nadd_subdirectory(third_party/gloo)\nif(FAIL)\nmessage(FATAL_ERROR)\nendif()\n' +
                      APP + "target_link_libraries(app gloo)", VERBS_MAIN, name="Torch")
        self.plain("-DFAIL=1", status=1)
        self.assert_says(self.wrapped("-DFAIL=0"), "the build now needs libibverbs wherever it runs; USE_GLOO_IBVERBS=0 turns that off")
        self.assertEqual(self.output(), "65 65")


class RandomHistories(Unedited):
    """Each step changes the shell, the user's settings or the disk, and may fail half way."""

    BODIES = {
        "include": 'if(STOP STREQUAL early)\nmessage(FATAL_ERROR)\nendif()\noption(USE_STATIC_NCCL "" OFF)\nfind_package(NCCL)\n'
                   'find_library(IBVERBS_LIBRARIES ibverbs)\noption(USE_GLOO "" OFF)\nif(STOP)\nmessage(FATAL_ERROR)\nendif()\n'
                   + APP + "if(NCCL_FOUND)\ntarget_link_libraries(app NCCL::nccl)\nendif()\ntarget_link_libraries(app ${IBVERBS_LIBRARIES})",
        "run": "find_path(NCCL_INCLUDE_DIR nccl.h)\nif(STOP STREQUAL early)\nmessage(FATAL_ERROR)\nendif()\nfind_library(LIB nccl HINTS ${HINT})\n"
               "find_package(PkgConfig)\npkg_check_modules(V libibverbs)\nif(STOP)\nmessage(FATAL_ERROR)\nendif()\n"
               + APP + "if(LIB)\ntarget_include_directories(app PRIVATE ${NCCL_INCLUDE_DIR})\ntarget_link_libraries(app ${LIB})\nendif()\n"
               "target_link_libraries(app ${V_LINK_LIBRARIES})",
    }
    SHOWN = ("NCCL_INCLUDE_DIR", "NCCL_LIBRARY", "IBVERBS_LIBRARIES", "LIB", "USE_IBVERBS", "Gloo_LIBRARY")

    compared = 0

    def answer(self, configure, *arguments, **shell):
        """None if the configure fails."""
        if "Configuring incomplete" in configure(*arguments, status=None, **shell):
            return None
        commands = self.run_command("ninja", "-C", self.tree, "-t", "commands", "app").stdout
        return {name: self.cache().get(name) for name in self.SHOWN}, commands.replace(str(self.tree), "")

    def walk(self, way, seed):
        self.layout(f"""
            "F" = [{{ install = "nccl", minor = 30 }}, {{ install = "gloo" }}]
            "F/lib/libnccl_static.a" = {ARCHIVE}
            "V" = [{{ install = "nccl-wheel" }}, {{ install = "verbs", release = "50" }}]
            "site" = {{ install = "nccl", minor = 20 }}
        """)
        chance = random.Random(seed)
        # Each shell has copies that compete with what is remembered.
        shells = [{"CONDA_PREFIX": self.conda}, {"CONDA_PREFIX": self.root / "F"}, {"CONDA_PREFIX": "", "VIRTUAL_ENV": self.root / "V"},
                  {"CONDA_PREFIX": self.conda, "VIRTUAL_ENV": self.root / "V"}, {"CONDA_PREFIX": self.conda, "NCCL_HOME": self.root / "site"}]
        choices = {"NCCL_ROOT": self.root / "site", "NCCL_LIBRARY": self.root / "F/lib/libnccl.so", "USE_IBVERBS": "OFF",
                   **({"HINT": self.root / "F/lib", "LIB": self.root / "site/lib/libnccl.so"} if way == "run" else {"USE_STATIC_NCCL": "ON"})}
        configure = self.wrapped if way == "run" else self.configure
        self.unedited(self.BODIES[way], NCCL_MAIN)
        self.tree = used = self.root / f"used{seed}"
        if chance.random() < 0.5:
            self.plain("-DSTOP=late", status=1)
        self.unedited(self.BODIES[way], NCCL_MAIN, include=way == "include")
        settings, steps = {}, []
        for _ in range(8):
            name = chance.choice(list(choices))
            change = f"-U{name}" if settings.pop(name, None) else f"-D{name}={settings.setdefault(name, choices[name])}"
            if chance.random() < 0.2:
                self.layout(f'"E" = {{ install = "nccl", minor = {chance.choice([26, 29])} }}')
            shell, stop = chance.choice(shells), chance.choice(["", "", "", "early", "late"])
            steps.append((change, shell, stop))
            self.tree = used
            answer = self.answer(configure, change, f"-DSTOP={stop}", **shell)
            if stop:
                self.assertIsNone(answer)
                continue
            self.tree = self.root / "fresh"
            shutil.rmtree(self.tree, ignore_errors=True)
            fresh = self.answer(configure, *(f"-D{name}={value}" for name, value in settings.items()), **shell)
            self.assertEqual(answer, fresh, steps)
            self.compared += fresh is not None

    def test_with_the_include(self):
        for seed in range(int(os.environ.get("HISTORIES", 2))):
            with self.subTest(seed=seed):
                self.walk("include", seed)
        self.assertGreater(self.compared, 3)

    def test_under_run(self):
        for seed in range(int(os.environ.get("HISTORIES", 2))):
            with self.subTest(seed=seed):
                self.walk("run", seed)
        self.assertGreater(self.compared, 3)


if __name__ == "__main__":
    script_test.main()
