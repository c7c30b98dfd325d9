"""Projects that know nothing of ClusterDetect, through `detect run` and without it."""

import json
import shutil
from pathlib import Path

import script_test
from harness import DETECT, HERMETIC, MODULES
from versioned import OnEachCMake

UNMODIFIED = """
find_library(Gloo_LIBRARY gloo)
if(NOT Gloo_LIBRARY)
  message(FATAL_ERROR "Cannot find gloo")
endif()
if(TARGET ClusterDetect::MPI OR CMAKE_MODULE_PATH OR CMAKE_CROSSCOMPILING)
  message(FATAL_ERROR "more than seeds")
endif()
message(STATUS "users files: ${from_toolchain} ${from_include} ${from_before}.")
"""


class Inject(OnEachCMake):
    def setUp(self):
        super().setUp()
        self.layout('"E" = [{ install = "gloo", verbs = 1 }, { install = "verbs" }]')
        self.gloo = self.root / "E/lib/libgloo.a"
        self.environment.update(CONDA_PREFIX=str(self.root / "E"), PATH=f"{Path(self.cmake).parent}:/usr/bin:/bin")
        self.project(UNMODIFIED, include=False)
        self.toolchain, self.include, self.before = (
            self.write(f"{name}.cmake", f"set(from_{name} {name})") for name in ("toolchain", "include", "before"))

    def wrapped(self, *arguments, **options):
        return self.run_command(DETECT, "run", "--", *self.configure_command(*arguments), **options).text

    def through_a_script(self, cmake, *arguments, **options):
        words = " ".join(str(word) for word in self.configure_command(*arguments)[1:])
        script = self.write("source/build.sh", f"#!/bin/sh\nexec {cmake} {words}\n")
        return self.run_command(DETECT, "run", "--", script, cwd=self.source, **options).text

    def test_it_repairs_a_failed_tree_and_lasts(self):
        self.configure(status=1)
        self.wrapped()
        del self.environment["CONDA_PREFIX"]
        self.assert_says(self.ninja_reconfigures(), "ClusterDetect: conda environment")
        self.assert_cache(Gloo_LIBRARY=self.gloo)

    def test_the_users_own_files_still_run(self):
        users = (f"-DCMAKE_TOOLCHAIN_FILE={self.toolchain}", f"-DCMAKE_PROJECT_INCLUDE={self.include}",
                 f"-DCMAKE_PROJECT_INCLUDE_BEFORE={self.before}")
        for output in (self.wrapped(*users), self.wrapped(), self.ninja_reconfigures()):
            self.assert_says(output, "users files: toolchain include before.")

    def test_it_sees_the_compiler_and_what_the_users_include_set(self):
        self.layout('"old" = { install = "gloo", abi = 0 }')
        self.include.write_text(f"set(Gloo_ROOT {self.root}/old)")
        self.toolchain.write_text(f"set(CMAKE_PROJECT_INCLUDE {self.include})\nset(CMAKE_CXX_FLAGS_INIT -D_GLIBCXX_USE_CXX11_ABI=0)")
        self.project(UNMODIFIED, languages="CXX", include=False)
        self.wrapped(CMAKE_TOOLCHAIN_FILE=self.toolchain)
        self.assert_cache(Gloo_LIBRARY=self.root / "old/lib/libgloo.a")

    def test_presets(self):
        for slot, file, expected in (("", self.include, "toolchain include ."), ("_BEFORE", self.before, "toolchain before.")):
            preset = {"name": "p", "generator": "Ninja", "binaryDir": f"{self.tree}{slot}", "toolchainFile": str(self.toolchain),
                      "cacheVariables": {f"CMAKE_PROJECT_INCLUDE{slot}": str(file)}}
            self.write("source/CMakePresets.json", json.dumps({"version": 3, "configurePresets": [preset]}))
            done = self.run_command(DETECT, "run", "--", self.cmake, "--preset", "p", cwd=self.source)
            self.assert_says(done.text, expected)

    def test_a_script_that_calls_cmake_by_name(self):
        self.configure(f"-DCMAKE_TOOLCHAIN_FILE={self.toolchain}", status=1)
        self.assert_says(self.through_a_script("cmake"), "users files: toolchain")

    def test_a_script_that_calls_cmake_by_path(self):
        self.project(UNMODIFIED, languages="C", include=False)
        self.through_a_script(self.cmake)
        self.ninja_reconfigures()
        self.assert_cache(Gloo_LIBRARY=self.gloo)

    def test_a_script_that_hides_that_cmake_is_underneath(self):
        self.write("source/main.c", "#include <gloo/config.h>\nint main() {}")
        self.project("add_executable(app main.c)\ntarget_include_directories(app PRIVATE ${Gloo_INCLUDE_DIR})", languages="C", include=False)
        self.run_command(DETECT, "run", "--", "sh", "-c", " ".join(str(word) for word in self.configure_command()))
        self.ninja_reconfigures()

    def test_a_script_that_passes_cmake_args(self):
        output = self.through_a_script(self.cmake, "$CMAKE_ARGS", CMAKE_ARGS=f"-DCMAKE_TOOLCHAIN_FILE={self.toolchain}")
        self.assert_says(output, "users files: toolchain")

    def test_without_the_wrapper(self):
        self.write("source/child/CMakeLists.txt", "project(child NONE)")
        self.project(UNMODIFIED + "add_subdirectory(child)", include=False)
        self.assertEqual(self.configure(f"-DCMAKE_PROJECT_INCLUDE={MODULES}/Inject.cmake").count("-- ClusterDetect:"), 1)

    def test_pytorchs_gloo_target_gets_a_static_gloos_needs(self):
        self.write("source/main.cpp", "#include <gloo/common/common.h>\nint main() { return gloo::answer() - 42; }")
        self.project("""
            option(USE_SYSTEM_GLOO "" OFF)
            if(USE_SYSTEM_GLOO)
              find_library(GLOO_LIBRARY gloo REQUIRED)
              add_library(gloo SHARED IMPORTED)
              set_target_properties(gloo PROPERTIES IMPORTED_LOCATION ${GLOO_LIBRARY})
            endif()
            add_executable(app main.cpp)
            target_link_libraries(app PRIVATE gloo)
        """, name="Torch", languages="CXX", include=False)
        self.assert_says(self.wrapped("-DUSE_SYSTEM_GLOO=OFF"), "USE_SYSTEM_GLOO=OFF, as you set it")
        shutil.rmtree(self.tree)
        self.configure()  # leaves the project's OFF in the cache
        self.wrapped()
        self.build()
        self.run_command(self.tree / "app")

    def test_emitted_files_work_without_clusterdetect(self):
        self.run_command(DETECT, "emit", "deps", *HERMETIC)
        del self.environment["CONDA_PREFIX"]
        self.write("source/main.cpp", "#include <gloo/common/common.h>\nint main() { return gloo::answer() - 42; }")
        self.project("""
            find_package(Gloo 0.5 REQUIRED COMPONENTS ibverbs)
            add_executable(app main.cpp)
            target_link_libraries(app PRIVATE Gloo::gloo)
        """, languages="CXX", include=False)
        self.configure("-DGloo_LIBRARY=Gloo_LIBRARY-NOTFOUND", "-DUSE_IBVERBS=OFF", "-C", self.root / "deps/cache.cmake",
                       f"-DCMAKE_MODULE_PATH={self.root}/deps/cmake")
        self.assert_cache(Gloo_LIBRARY=self.gloo, USE_IBVERBS="OFF")
        self.build()
        self.run_command(self.tree / "app")


if __name__ == "__main__":
    script_test.main()
