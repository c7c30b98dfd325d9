"""What the user or the project has chosen stands, and the rest comes from the same install."""

import shutil

import script_test
from harness import DETECT, MODULES
from projects import APP, FINDS_NCCL, NCCL_MAIN, USES_RESULTS, VERBS_MAIN, Unedited


class UnderRun(Unedited):
    def setUp(self):
        super().setUp()
        self.layout('"source/bundled" = { install = "nccl", minor = 18 }\n"site" = { install = "nccl", minor = 20 }')
        self.site = self.root / "site"

    def test_a_hint_for_either_half_leads_the_other(self):
        for header, library in ((f"HINTS {self.site}/include", ""), ("", f"PATHS {self.site}/lib"), ("", "HINTS ENV MINE")):
            with self.subTest(header=header, library=library):
                text = self.check(f"find_path(INC nccl.h {header})\nfind_library(LIB nccl {library})\n" + USES_RESULTS, "20 20", MINE=self.site / "lib")
                self.assert_says(text, f"{self.site} (the project's choice)")
                self.assert_cache(INC=self.site / "include", NCCL_LIBRARY=self.site / "lib/libnccl.so")

    def test_a_hint_from_the_environment_survives_ninja(self):
        self.check(FINDS_NCCL.replace("nccl.h)", "nccl.h HINTS ENV MINE)"), "20 20", MINE=self.site / "include")
        self.ninja_reconfigures()
        self.assertEqual(self.output(), "20 20")

    def test_a_hint_that_the_user_takes_away_is_gone(self):
        self.layout('"other" = { install = "verbs", release = "50" }')
        self.unedited("find_library(LIB ibverbs HINTS ${HINT})")
        self.wrapped(f"-DHINT={self.root}/other/lib", CONDA_PREFIX="")
        self.wrapped("-UHINT", CONDA_PREFIX="")
        self.assertRegex(self.cache()["LIB"], "^/(usr/)?lib")

    def test_a_directory_that_the_project_found_by_itself_survives_ninja(self):
        self.write("E/include/other.h", "")
        self.unedited(FINDS_NCCL.replace("nccl.h)", "nccl.h HINTS $ENV{CONDA_PREFIX}/include)"), "#include <other.h>\n" + NCCL_MAIN)
        self.wrapped()
        self.ninja_reconfigures(CONDA_PREFIX="")
        self.assertEqual(self.output(), "29 29")

    def test_a_hint_to_a_broken_copy_gives_way(self):
        self.layout('"site/lib/libnccl.so.2" = { truncate = 100 }')
        body = f"find_path(INC nccl.h HINTS {self.site}/include)\nfind_library(LIB nccl HINTS {self.site}/lib)\n"
        self.assert_says(self.check(body + USES_RESULTS, "29 29"), "is damaged")

    def test_the_users_value_for_the_projects_own_variable(self):
        self.check(FINDS_NCCL, "20 20", f"-DLIB={self.site}/lib/libnccl.so")
        self.wrapped()
        self.assertEqual(self.output(), "20 20")
        self.wrapped("-ULIB")
        self.assertEqual(self.output(), "29 29")

    def test_a_users_pin_that_names_nothing_stops_a_project_that_asks(self):
        self.unedited(FINDS_NCCL)
        self.assert_says(self.wrapped("-DNCCL_LIBRARY=/typo/libnccl.so", status=1), "does not exist", "cmake -U NCCL_LIBRARY")

    def test_a_stale_pin_in_the_environment_is_passed_over(self):
        self.assert_says(self.check(FINDS_NCCL, "29 29", NCCL_INCLUDE_DIR="/gone"), "NCCL_INCLUDE_DIR=/gone in the environment is passed over")

    def test_a_default_that_the_project_takes_from_the_environment(self):
        self.check("if(NOT NCCL_LIBRARY)\nset(NCCL_LIBRARY $ENV{SDK}/lib/libnccl.so)\nendif()\nset(INC $ENV{SDK}/include)\nset(LIB ${NCCL_LIBRARY})\n"
                   + USES_RESULTS, "20 20", SDK=self.site)

    def test_the_users_root_for_all_lookups(self):
        self.check(FINDS_NCCL, "20 20", f"-DCMAKE_FIND_ROOT_PATH={self.site}")

    def test_ways_to_use_a_bundled_copy(self):
        self.write("source/bundled/CMakeLists.txt", "set(NCCL_INCLUDE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/include PARENT_SCOPE)\n"
                   "set(NCCL_LIBRARY ${CMAKE_CURRENT_SOURCE_DIR}/lib/libnccl.so PARENT_SCOPE)")
        results = "set(INC ${NCCL_INCLUDE_DIR})\nset(LIB ${NCCL_LIBRARY})\n" + USES_RESULTS
        for body in (
            "find_path(INC nccl.h PATHS bundled/include NO_DEFAULT_PATH)\nfind_library(LIB nccl)\n" + USES_RESULTS,
            "find_path(INC nccl.h PATHS none NO_DEFAULT_PATH)\nfind_path(INC nccl.h PATHS bundled/include NO_DEFAULT_PATH)\nset(LIB nccl)\n" + USES_RESULTS,
            'set(NCCL_INCLUDE_DIR ${PROJECT_SOURCE_DIR}/bundled/include CACHE PATH "")\n'
            'set(NCCL_LIBRARY ${PROJECT_SOURCE_DIR}/bundled/lib/libnccl.so CACHE FILEPATH "")\n' + results,
            "if(NOT NCCL_LIBRARY)\nfind_library(NCCL_LIBRARY nccl HINTS bundled/lib)\nset(NCCL_INCLUDE_DIR bundled/include)\nendif()\n" + results,
            "include_directories(bundled/include)\nlink_directories(${PROJECT_SOURCE_DIR}/bundled/lib)\n" + APP + "target_link_libraries(app nccl)",
            "include_directories(bundled/include)\n" + APP + "target_link_libraries(app -Wl,-L,../source/bundled/lib,-rpath,${PROJECT_SOURCE_DIR}/bundled/lib nccl)",
            "include_directories(bundled/include)\nlink_directories($<IF:$<CONFIG:Debug>,/none,${PROJECT_SOURCE_DIR}/bundled/lib>)\n" + APP + "target_link_libraries(app nccl)",
            "if(NOT NCCL_LIBRARY)\nadd_subdirectory(bundled)\nendif()\n" + results,
            "add_library(nccl SHARED IMPORTED)\nset_target_properties(nccl PROPERTIES IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/bundled/lib/libnccl.so\n"
            "INTERFACE_INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/bundled/include)\n" + APP + "target_link_libraries(app nccl)",
        ):
            with self.subTest(body=body):
                self.check(body, "18 18")
                self.start_afresh()

    def test_a_bundled_copy_in_one_directory_does_not_spread(self):
        self.write("source/old/CMakeLists.txt", """
            find_path(OLD_INC nccl.h PATHS ../bundled/include NO_DEFAULT_PATH)
            find_library(OLD_LIB nccl PATHS ../bundled/lib NO_DEFAULT_PATH)
            add_executable(older ../main.c)
            target_include_directories(older PRIVATE ${OLD_INC})
            target_link_libraries(older ${OLD_LIB})
        """)
        self.check("add_subdirectory(old)\n" + FINDS_NCCL, "29 29")
        self.assertEqual(self.output("older"), "18 18")

    def test_a_library_that_the_project_is_about_to_build(self):
        self.check("""
            include(ExternalProject)
            ExternalProject_Add(fetched SOURCE_DIR ${PROJECT_SOURCE_DIR}/bundled CONFIGURE_COMMAND "" INSTALL_COMMAND ""
                                BUILD_COMMAND ${CMAKE_COMMAND} -E copy_directory <SOURCE_DIR> ${PROJECT_BINARY_DIR}/deps)
            include_directories(${PROJECT_BINARY_DIR}/deps/include)
            link_directories(${PROJECT_BINARY_DIR}/deps/lib)
            add_executable(app main.c)
            add_dependencies(app fetched)
            target_link_libraries(app nccl)
        """, "18 18")

    def test_a_restricted_lookup_that_misses_stays_a_miss(self):
        self.unedited("find_library(LIB nccl PATHS none NO_DEFAULT_PATH)")
        self.wrapped()
        self.assert_cache(LIB="LIB-NOTFOUND")

    def test_a_copy_that_is_too_old_for_the_project_does_not_replace_its_own(self):
        self.layout('"toolkit" = [{ install = "nccl", minor = 30 }, { install = "cuda" }]')
        self.write("source/FindNCCL.cmake", f"find_path(INC nccl.h HINTS {self.root}/toolkit/include)\nfind_library(LIB nccl HINTS {self.root}/toolkit/lib)")
        self.check("set(CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR})\nfind_package(NCCL 2.30)\n" + USES_RESULTS, "30 30")

    def test_the_users_pkg_config_path(self):
        self.write("site/lib/pkgconfig/nccl.pc", f"Name: n\nDescription: n\nVersion: 2.20.5\nCflags: -I{self.site}/include\nLibs: -L{self.site}/lib -lnccl\n")
        self.check("find_package(PkgConfig)\npkg_check_modules(N REQUIRED IMPORTED_TARGET nccl)\n" + APP + "target_link_libraries(app PkgConfig::N)",
                   "20 20", PKG_CONFIG_PATH=self.site / "lib/pkgconfig")

    def test_a_validator(self):
        if "3.21" in self.cmake:
            self.skipTest("VALIDATOR came with CMake 3.25")
        self.unedited("function(not_conda ok path)\nif(path MATCHES /E/)\nset(${ok} FALSE PARENT_SCOPE)\nendif()\nendfunction()\n"
                      "find_library(LIB ibverbs VALIDATOR not_conda)")
        self.wrapped()
        self.assertRegex(self.cache()["LIB"], "^/(usr/)?lib")

    def test_a_toolchain_file_that_the_project_sets_unless_there_is_one(self):
        self.write("source/own.cmake", "set(CMAKE_C_FLAGS_INIT -DOWN=${wanted})")
        self.write("source/main.c", "#if OWN != 7\n#error\n#endif\n" + VERBS_MAIN)
        for preamble in ("if(NOT DEFINED CMAKE_TOOLCHAIN_FILE)\nset(wanted 7)\nset(CMAKE_TOOLCHAIN_FILE ${CMAKE_CURRENT_LIST_DIR}/own.cmake)\nendif()",
                         'set(wanted 7)\nset(CMAKE_TOOLCHAIN_FILE own.cmake CACHE FILEPATH "")'):
            self.write("source/CMakeLists.txt", f"cmake_minimum_required(VERSION 3.21)\n{preamble}\nproject(demo C)\n{APP}target_link_libraries(app ibverbs)")
            script = self.write("build.sh", "#!/bin/sh\nexec " + " ".join(str(word) for word in self.configure_command()))
            self.run_command(DETECT, "run", "--", script, cwd=self.source)
            self.ninja_reconfigures()
            self.assertEqual(self.output(), "65 65")
            self.assert_cache(CMAKE_TOOLCHAIN_FILE=self.source / "own.cmake")
            self.start_afresh()

    def test_a_tree_that_we_reached_as_its_toolchain_file_has_none(self):
        self.unedited('if(CMAKE_TOOLCHAIN_FILE)\nmessage(FATAL_ERROR "cross")\nendif()\n' + FINDS_NCCL)
        script = self.write("build.sh", "#!/bin/sh\nexec " + " ".join(str(word) for word in self.configure_command()))
        for _ in range(2):
            self.run_command(DETECT, "run", "--", script, cwd=self.source)
            self.assertEqual(self.output(), "29 29")

    def test_options_reach_a_nested_cmake_and_last_for_one_run(self):
        self.unedited(FINDS_NCCL)
        command = " ".join(str(word) for word in ["cmake", *self.configure_command()[1:]])
        self.run_command(DETECT, "run", "-D", f"NCCL_ROOT={self.site}", "--require", "NCCL<2.25", "--", "sh", "-c", command, cwd=self.source)
        self.assertEqual(self.output(), "20 20")
        self.assert_says(self.plain("-UNCCL_ROOT", "-DClusterDetect_REFRESH=ON", status=1), "NCCL is required")
        self.wrapped()
        self.assertEqual(self.output(), "29 29")

    def test_a_requirement_is_held_against_the_copy_in_use(self):
        self.unedited(FINDS_NCCL.replace("nccl.h)", "nccl.h HINTS bundled/include)"))
        self.assert_says(self.wrapped(own=["--require", "NCCL>=2.25"], status=1), "does not meet the requirement", "2.18.5")


class Mpi(Unedited):
    """With Debian's two real MPIs, through `detect run` and through the include."""

    def module(self, vendor):
        prefix = self.root / vendor
        (prefix / "bin").mkdir(parents=True, exist_ok=True)
        for tool in ("mpicc", "mpicxx", "mpiexec", "mpifort"):
            (prefix / "bin" / tool).unlink(missing_ok=True)
            (prefix / "bin" / tool).symlink_to(f"/usr/bin/{tool}.{vendor}")
        return prefix

    def each_way(self, body):
        for include in (False, True):
            self.unedited(body, include=include)
            with self.subTest(include=include):
                yield (lambda *a, **k: self.plain(f"-DClusterDetect_DIR={MODULES}", *a, **k)) if include else self.wrapped
            shutil.rmtree(self.tree, ignore_errors=True)

    def test_selectors(self):
        for configure in self.each_way("find_package(MPI REQUIRED)"):
            for selector in ("-DMPI_EXECUTABLE_SUFFIX=.mpich", "-DMPI_COMPILER=/usr/bin/mpicc.mpich", f"-DCMAKE_PROGRAM_PATH={self.module('mpich')}/bin"):
                configure(selector)
                self.assertIn("mpich", self.cache()["MPI_C_LIB_NAMES"])
                self.start_afresh()

    def test_a_home_that_the_project_sets_and_a_language_that_it_enables_late(self):
        for configure in self.each_way(f"set(MPI_HOME {self.module('mpich')})\nfind_package(MPI REQUIRED)\n"
                                       "enable_language(Fortran)\nfind_package(MPI REQUIRED)"):
            configure()
            self.assertIn("mpich", self.cache()["MPI_C_LIB_NAMES"])
            self.assertIn("mpich", self.cache()["MPI_Fortran_LIB_NAMES"])

    def test_another_module_keeps_the_users_entries(self):
        old, new = self.module("openmpi"), self.module("mpich")
        for configure in self.each_way("find_package(MPI REQUIRED)"):
            configure("-DMPI_C_COMPILE_DEFINITIONS=MINE", MPI_HOME=old, PATH=f"{old}/bin:/usr/bin")
            configure(PATH=f"{new}/bin:/usr/bin")
            self.assertIn("mpich", self.cache()["MPI_C_LIB_NAMES"])
            self.assert_cache(MPI_C_COMPILE_DEFINITIONS="MINE")

    def test_an_mpi_that_is_replaced_in_place(self):
        for configure in self.each_way("find_package(MPI REQUIRED)"):
            for vendor in ("openmpi", "mpich"):
                shutil.rmtree(self.root / "site", ignore_errors=True)
                self.module(vendor).rename(self.root / "site")
                configure(MPI_HOME=self.root / "site")
                self.assertEqual("mpich" in self.cache()["MPI_C_LIB_NAMES"], vendor == "mpich")


if __name__ == "__main__":
    script_test.main()
