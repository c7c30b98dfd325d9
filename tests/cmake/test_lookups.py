"""`detect run` answers each way in which a project asks, and the answer wins."""

from pathlib import Path

import script_test
from harness import DETECT
from projects import APP, FINDS_NCCL, FINDS_VERBS, NCCL_MAIN, USES_RESULTS, VERBS_MAIN, Unedited


class Asking(Unedited):
    def test_the_projects_own_variable_names(self):
        text = self.check(FINDS_NCCL, "29 29")
        self.assert_says(text, f"NCCL 2.29.5 {self.conda} (CONDA_PREFIX)", "for find_path(INC), find_library(LIB); linked by app")
        self.assertNotIn("Gloo", text)
        self.assert_cache(INC=self.conda / "include", NCCL_LIBRARY=self.conda / "lib/libnccl.so", USE_DISTRIBUTED=None)

    def test_other_forms_of_the_commands(self):
        self.check("""
            find_path(ROOT NAMES include/infiniband/verbs.h DOC "")
            find_path(BELOW verbs.h PATH_SUFFIXES infiniband NO_CACHE)
            find_file(HEADER infiniband/verbs.h)
            find_path(DIRECTORY libibverbs.so PATH_SUFFIXES lib)
            find_library(LIB NAMES no_such_library ibverbs NAMES_PER_DIR REQUIRED)
            foreach(file ${ROOT}/include/infiniband/verbs.h ${BELOW}/verbs.h ${HEADER} ${DIRECTORY}/libibverbs.so)
              file(REAL_PATH ${file} file)
              if(NOT file MATCHES /E/)
                message(FATAL_ERROR ${file})
              endif()
            endforeach()
            set(INC ${ROOT}/include)
        """ + USES_RESULTS, "65 65", main=VERBS_MAIN)
        self.assert_cache(BELOW=None)

    def test_bare_link_names(self):
        for link in ("target_link_libraries(app ibverbs)", "target_link_libraries(app -libverbs)",
                     'target_link_libraries(app "$<$<BOOL:1>:ibverbs>")', 'target_link_libraries(app "-lm -libverbs")',
                     "add_library(v INTERFACE IMPORTED)\ntarget_link_libraries(v INTERFACE ibverbs)\ntarget_link_libraries(app v)",
                     "target_link_libraries(app -Wl,--no-as-needed,-libverbs)", 'target_link_libraries(app "-l ibverbs")',
                     "target_link_libraries(app $<IF:$<PLATFORM_ID:Linux>,ibverbs,m>)",
                     "add_library(v INTERFACE IMPORTED)\nset_property(TARGET v PROPERTY IMPORTED_LIBNAME ibverbs)\ntarget_link_libraries(app v)",
                     "add_library(v INTERFACE)\ntarget_link_options(v INTERFACE -Wl,--no-as-needed -libverbs)\ntarget_link_libraries(app v)",
                     "add_library(v INTERFACE)\nadd_library(my::v ALIAS v)\ntarget_link_libraries(v INTERFACE ibverbs)\ntarget_link_libraries(app my::v)"):
            with self.subTest(link=link):
                self.check(APP + link, "65 65", main=VERBS_MAIN)

    def test_an_imported_target_of_a_subdirectory(self):
        self.write("source/net/CMakeLists.txt", "add_library(v INTERFACE IMPORTED)\ntarget_link_libraries(v INTERFACE ibverbs)\n"
                   "add_executable(app ../main.c)\ntarget_link_libraries(app v)")
        self.check("add_subdirectory(net)", "65 65", main=VERBS_MAIN)

    def test_words_that_link_nothing(self):
        self.unedited(APP + "target_link_libraries(app $<$<BOOL:OFF>:nccl> -Wl,--exclude-libs,libnccl_static.a)")
        self.assert_says(self.wrapped(), "asked for none of our packages")

    def test_a_module_that_only_reads_the_entries(self):
        self.write("source/FindNCCL.cmake", "set(INC ${NCCL_INCLUDE_DIR})\nset(LIB ${NCCL_LIBRARY})\nset(NCCL_FOUND TRUE)")
        self.check("set(CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR})\nfind_package(NCCL REQUIRED)\n" + USES_RESULTS, "29 29")

    def test_objects_get_the_header_of_the_library_that_their_program_links(self):
        self.check("add_library(part OBJECT main.c)\nadd_executable(app $<TARGET_OBJECTS:part>)\ntarget_link_libraries(app ibverbs)",
                   "65 65", main=VERBS_MAIN)

    def test_pkg_config_for_a_wheel_and_then_for_another_environment(self):
        self.layout('"V" = { install = "nccl-wheel" }')
        body = "find_package(PkgConfig)\npkg_check_modules(N REQUIRED IMPORTED_TARGET nccl>=2.20)\n" + APP
        for use in ("target_link_libraries(app PkgConfig::N)",
                    "target_link_libraries(app ${N_LDFLAGS})\ntarget_compile_options(app PRIVATE ${N_CFLAGS})"):
            self.check(body + use, "27 27", VIRTUAL_ENV=self.root / "V")
            self.check(body + use, "29 29")

    def test_checks_see_the_copy_and_follow_it(self):
        self.layout('"F" = { install = "verbs", release = "70" }')
        body = """
            include(CheckIncludeFile)
            include(CheckLibraryExists)
            include(CheckCSourceCompiles)
            check_include_file(infiniband/verbs.h HAS_HEADER)
            check_library_exists(ibverbs verbs_release "" HAS_LIBRARY)
            check_c_source_compiles("#include <infiniband/verbs.h>\\nint a[VERBS_RELEASE - 66];\\nint main(void){}" IS_NEW)
            if(NOT HAS_HEADER OR NOT HAS_LIBRARY)
              message(FATAL_ERROR "no verbs")
            endif()
        """ + APP + "target_link_libraries(app ibverbs)"
        self.unedited(body, VERBS_MAIN)
        self.plain(status=1)
        self.check(body, "65 65", main=VERBS_MAIN)
        self.assertEqual(self.cache()["IS_NEW"], "")
        self.check(body, "70 70", main=VERBS_MAIN, CONDA_PREFIX=self.root / "F")
        self.assert_cache(IS_NEW=1)

    def test_a_sibling_library_comes_from_the_same_install(self):
        self.layout('"E/lib/libmlx5.so" = { c = "", soname = "libmlx5.so" }')
        self.check("find_library(MLX mlx5)\n" + APP + "target_link_libraries(app ${MLX} ibverbs)", "65 65", main=VERBS_MAIN)
        self.assert_cache(MLX=self.conda / "lib/libmlx5.so")

    def test_all_comes_from_the_system_if_only_that_has_the_sibling(self):
        self.unedited("find_path(INC infiniband/verbs.h)\nfind_library(LIB ibverbs)\nfind_library(MLX mlx5)\n" + USES_RESULTS +
                      "target_link_libraries(app ${MLX})", "#include <infiniband/mlx5dv.h>\nint main(void) { return 0; }")
        self.assert_says(self.wrapped(), "does not have what find_library(MLX) asks for")
        self.output()
        self.assertNotIn(str(self.conda), (self.tree / "build.ninja").read_text())

    def test_a_config_file_in_the_environment(self):
        self.write("E/lib/cmake/NCCL/NCCLConfig.cmake", """
            add_library(NCCL::nccl SHARED IMPORTED)
            get_filename_component(prefix ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
            set_target_properties(NCCL::nccl PROPERTIES IMPORTED_LOCATION ${prefix}/lib/libnccl.so INTERFACE_INCLUDE_DIRECTORIES ${prefix}/include)
        """)
        self.write("E/include/stdio.h", "#error the rest of the environment")
        self.check("find_package(NCCL CONFIG REQUIRED)\n" + APP + "target_link_libraries(app NCCL::nccl)", "29 29")

    def test_an_entry_that_is_only_read_has_its_default(self):
        self.check('set(NCCL_LIBRARY "" CACHE FILEPATH "")\nset(INC ${NCCL_INCLUDE_DIR})\nset(LIB ${NCCL_LIBRARY})\n' + USES_RESULTS, "29 29")

    def test_a_static_name_gets_the_archive_and_a_shared_library_only_as_a_last_resort(self):
        self.unedited("find_library(STATIC nccl_static)")
        self.wrapped()
        self.assert_cache(STATIC="STATIC-NOTFOUND")
        body = FINDS_NCCL.replace("(LIB nccl)", "(LIB nccl_static REQUIRED)")
        self.assert_says(self.check(body, "29 29"), "there is no static library")
        self.layout('"E/lib/libnccl_static.a" = { kind = "archive", c = "int ncclGetVersion(int* v) { *v = 29900; }" }')
        self.check(body, "29 99")

    def test_a_miss_says_why_before_the_project_stops(self):
        self.layout('"E/include/rccl/rccl.h" = ""')
        self.unedited("find_library(LIB rccl REQUIRED)")
        self.assert_says(self.wrapped(status=1), "find_library(LIB) has no answer", "has rccl/rccl.h but no librccl", "fix:")

    def test_a_package_that_is_not_asked_for_is_silent_and_harmless(self):
        self.unedited(APP, "int main(void) { return 0; }")
        text = self.wrapped("-DUSE_MPI=AUTO", "-DUSE_DISTRIBUTED=maybe", "-DGloo_LIBRARY=/typo", NCCL_INCLUDE_DIR="/gone", UCX_ROOT="/gone")
        self.assertEqual([line for line in text.splitlines() if "NCCL" in line or "Gloo" in line or "Warning" in line], [])
        self.assert_cache(USE_MPI="AUTO", USE_IBVERBS=None, IBVERBS_LIBRARIES=self.conda / "lib/libibverbs.so")


class Yielding(Unedited):
    """Where the environment's verbs cannot win without harm, all comes from the machine's."""

    MAIN = """
        #include <infiniband/verbs.h>
        #ifdef VERBS_RELEASE
        #error the header of the environment
        #endif
        int main(void) { return ibv_node_type_str(IBV_NODE_CA) == 0; }
    """

    def check_yields(self, body, cause, *arguments):
        text = self.check("add_compile_options(-pedantic -Werror)\n" + body, "", *arguments, main=self.MAIN)
        self.assertNotIn(str(self.conda), self.run_command("ldd", self.tree / "app").stdout)
        self.assert_says(text, f"not {self.conda}: {cause}")

    def test_to_a_library_that_is_named_by_its_path(self):
        library = Path(self.run_command("cc", "-print-file-name=libibverbs.so").stdout.strip()).parent.resolve() / "libibverbs.so"
        self.check_yields(f"find_path(INC infiniband/verbs.h)\nset(LIB {library})\n" + USES_RESULTS, "the project links")

    def test_where_programs_get_no_run_path(self):
        self.check_yields(FINDS_VERBS, "app gets no run path", "-DCMAKE_SKIP_RPATH=ON")

    def test_also_inside_an_imported_target(self):
        for kind, holder in (("UNKNOWN", "IMPORTED_LOCATION"), ("INTERFACE", "INTERFACE_LINK_LIBRARIES")):
            self.check_yields(f"""
                find_path(INC infiniband/verbs.h)
                find_library(LIB ibverbs)
                add_library(v {kind} IMPORTED)
                set_target_properties(v PROPERTIES {holder} ${{LIB}} INTERFACE_INCLUDE_DIRECTORIES ${{INC}})
                {APP}target_link_libraries(app v)
            """, "app gets no run path", "-DCMAKE_SKIP_RPATH=ON")
            self.assertNotIn(f"{self.conda}/lib", self.run_command("ninja", "-C", self.tree, "-t", "commands", "app").stdout)

    def test_to_a_chosen_mpi_that_the_run_path_would_replace(self):
        self.layout('"E/lib/libmpi.so.40" = { c = "", soname = "libmpi.so.40" }')
        self.check_yields(FINDS_VERBS + "find_package(MPI REQUIRED)\ntarget_link_libraries(app MPI::MPI_C)",
                          "a run path to it would replace", "-DMPI_C_COMPILER=/usr/bin/mpicc.openmpi")


class Winning(Unedited):
    def setUp(self):
        super().setUp()
        self.layout('"toolkit" = [{ install = "nccl", minor = 28 }, { install = "cuda" }]')
        self.toolkit = self.root / "toolkit"

    def test_over_a_toolkit_on_the_include_path(self):
        for kind in ("SYSTEM", ""):
            self.write("source/gpu/CMakeLists.txt", f"""
                find_path(INC nccl.h HINTS {self.toolkit}/include)
                find_library(LIB nccl HINTS {self.toolkit}/lib)
                add_library(comm UNKNOWN IMPORTED)
                set_target_properties(comm PROPERTIES IMPORTED_LOCATION ${{LIB}} INTERFACE_INCLUDE_DIRECTORIES ${{INC}})
                add_executable(app ../main.c)
                target_include_directories(app {kind} PRIVATE {self.toolkit}/include)
                target_link_directories(app PRIVATE {self.toolkit}/lib)
                target_link_libraries(app comm)
            """)
            self.assert_says(self.check("add_subdirectory(gpu)", "29 29"), f"in place of {self.toolkit} (2.28.5)")

    def test_the_other_headers_of_a_replaced_directory_stay(self):
        self.write("toolkit/include/vector_types.h", "")
        self.check(FINDS_NCCL.replace("nccl.h)", f"nccl.h HINTS {self.toolkit}/include)"), "29 29", main="#include <vector_types.h>\n" + NCCL_MAIN)

    def test_no_other_header_or_library_of_the_environment_comes_along(self):
        self.write("E/include/hiredis/hiredis.h", "#error the environment's")
        soname = self.run_command("sh", "-c", "readelf -d $(cc -print-file-name=libhiredis.so) | grep -o 'libhiredis[^]]*'").stdout.strip()
        self.layout(f'"E/lib/{soname}" = {{ c = "", soname = "{soname}" }}\n"E/lib/libhiredis.so" = {{ link = "{soname}" }}')
        main = "#include <hiredis/hiredis.h>\nvoid* (*volatile used)(void) = (void* (*)(void))redisReaderCreate;\n" + NCCL_MAIN
        self.check(FINDS_NCCL + "target_link_libraries(app hiredis)", "29 29", main=main)
        # The system's directory has a rival to these verbs, so it cannot simply go first.
        text = self.check(FINDS_VERBS + "target_link_libraries(app hiredis)", "65 65", main=main.replace(NCCL_MAIN, VERBS_MAIN))
        self.assertNotIn(f"{self.conda}/lib/{soname}", self.run_command("ldd", self.tree / "app").stdout)
        self.assert_says(text, f"once installed, programs also load {soname}")

    def test_warnings_in_the_header_stay_silent_where_they_were(self):
        with open(self.conda / "include/infiniband/verbs.h", "a") as header:
            header.write("static int unused(void) { return 0; }\n")
        self.check(APP + "target_compile_options(app PRIVATE -Wall -Werror)\ntarget_link_libraries(app ibverbs)", "65 65", main=VERBS_MAIN)
        self.check("add_compile_options(-Wall -Werror)\n" + FINDS_VERBS, "65 65", main=VERBS_MAIN)

    def test_over_the_search_paths_of_the_shell(self):
        self.unedited(FINDS_NCCL)
        shell = dict(CPATH=self.toolkit / "include", LD_LIBRARY_PATH=self.toolkit / "lib", LIBRARY_PATH=self.conda / "lib")
        self.wrapped(**shell)
        self.build(**shell)
        self.assertEqual(self.run_command(self.tree / "app", **shell).stdout, "29 29")

    def test_after_installing_and_without_our_files_in_the_export(self):
        self.write("source/part.c", "int part(void) { return 0; }")
        self.check("""
            find_path(INC infiniband/verbs.h)
            add_library(part STATIC part.c)
            target_include_directories(part SYSTEM PUBLIC ${INC} INTERFACE $<INSTALL_INTERFACE:${INC}>)
            target_link_libraries(part PUBLIC ibverbs)
            add_executable(app main.c)
            target_link_libraries(app part)
            install(TARGETS app part EXPORT all)
            install(EXPORT all DESTINATION cmake)
        """, "65 65", main=VERBS_MAIN)
        self.run_command(self.cmake, "--install", self.tree, "--prefix", "installed")
        self.start_afresh()
        self.assertEqual(self.run_command("installed/bin/app").stdout, "65 65")
        self.assertNotIn(str(self.tree), (self.root / "installed/cmake/all.cmake").read_text())

    def test_a_program_that_opens_the_library_itself(self):
        self.check("find_path(INC infiniband/verbs.h)\nset(LIB dl)\n" + USES_RESULTS, "65 65", main="""
            #include <dlfcn.h>
            #include <stdio.h>
            #include <infiniband/verbs.h>
            int main(void) { printf("%d %d", VERBS_RELEASE, ((int (*)(void))dlsym(dlopen("libibverbs.so.1", RTLD_NOW), "verbs_release"))()); }
        """)

    def test_a_program_gets_the_newer_libstdcxx_that_a_library_below_it_needs(self):
        system = self.run_command("c++", "-print-file-name=libstdc++.so.6").stdout.strip()
        self.write("versions", "GLIBCXX_3.4.99 { global: *; };")
        self.write("future.c", "int future(void) { return 29; }")
        self.write("nccl.c", "int future(void);\nint ncclGetVersion(int* v) { *v = 20005 + 100 * future(); return 0; }")
        self.run_command("sh", "-ec", "cc -shared -fPIC future.c -Wl,--version-script=versions,-soname,libstdc++.so.6 -o E/lib/libstdc++.so.6;"
                         "cc -shared -fPIC -Wl,--no-as-needed nccl.c E/lib/libstdc++.so.6 '-Wl,-soname,libnccl.so.2,-rpath,$ORIGIN' -o E/lib/libnccl.so.2")
        self.write("source/part.c", NCCL_MAIN.replace("main", "report"))
        self.write("source/app.cpp", 'extern "C" int report(void);\nint main() { report(); }')
        self.unedited("find_path(INC nccl.h)\nfind_library(LIB nccl)\nadd_library(part SHARED part.c)\ntarget_include_directories(part PRIVATE ${INC})\n"
                      "target_link_libraries(part PRIVATE ${LIB})\nadd_executable(app app.cpp)\ntarget_link_libraries(app part)",
                      languages="C CXX")
        self.wrapped()
        self.assertEqual(self.output(), "29 29")
        self.assertNotIn(system, self.run_command("ldd", self.tree / "app").stdout)

    def test_with_makefiles_and_the_oldest_policies(self):
        release = "3.5" if "cmake-4" in self.cmake else "2.8.12"
        self.write("source/main.c", NCCL_MAIN)
        self.write("source/CMakeLists.txt", f"cmake_minimum_required(VERSION {release})\nproject(demo C)\n{FINDS_NCCL}")
        text = self.run_command(DETECT, "run", "--", self.cmake, "-S", self.source, "-B", self.tree, "-Wno-deprecated").text
        self.assertNotIn("Warning", text)
        self.run_command("make", "-C", self.tree)
        self.assertEqual(self.run_command(self.tree / "app").stdout, "29 29")
        self.assertNotIn("Configuring", self.run_command("make", "-C", self.tree).text)

    def test_paths_with_blanks_and_marks(self):
        self.conda = self.conda.rename(self.root / "it's (an) env")
        self.tree = self.root / "a tree"
        self.environment["CONDA_PREFIX"] = str(self.conda)
        self.check(FINDS_NCCL, "29 29")
        self.check(APP + 'target_link_libraries(app "$<$<BOOL:1>:ibverbs>")', "65 65", main=VERBS_MAIN)


if __name__ == "__main__":
    script_test.main()
