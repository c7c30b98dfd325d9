"""The Find modules and the targets, and that nothing leaks."""

import re

import script_test
from versioned import OnEachCMake


class Modules(OnEachCMake):
    def setUp(self):
        super().setUp()
        self.layout("""
            "E" = [{ install = "gloo", verbs = 1 }, { install = "verbs" }, { install = "nccl-wheel" }]
            "new" = { install = "nccl", minor = 30 }
        """)
        self.environment["CONDA_PREFIX"] = str(self.root / "E")

    def test_targets_link_and_run(self):
        self.write("source/main.cpp", """
            #include <gloo/common/common.h>
            extern "C" {
            #include <nccl.h>
            }
            int main() { int version; ncclGetVersion(&version); return gloo::answer() == 42 && version == 22705 ? 0 : 1; }
        """)
        self.project("""
            find_package(Gloo 0.5 REQUIRED COMPONENTS ibverbs OPTIONAL_COMPONENTS cuda)
            find_package(NCCL REQUIRED)
            message(STATUS "results ${Gloo_ibverbs_FOUND} ${Gloo_cuda_FOUND} ${NCCL_VERSION} ${ClusterDetect_Gloo_FEATURES}")
            add_executable(app main.cpp)
            target_link_libraries(app PRIVATE Gloo::gloo NCCL::NCCL)
        """, languages="CXX")
        self.assert_says(self.configure(), "results TRUE FALSE 2.27.5 static;tcp;ibverbs")
        self.build()
        self.run_command(self.tree / "app")

    def test_a_failure_names_the_copy_the_cause_and_the_fix(self):
        self.layout('"E/include/infiniband" = { remove = true }')
        self.project("find_package(IBVerbs REQUIRED)")
        self.assert_says(self.configure(status=1), "Could NOT find IBVerbs", "has libibverbs.so but no infiniband/verbs.h",
                         "runtime-only", "conda install -c conda-forge rdma-core")

    def test_quiet_misses_say_nothing_and_define_nothing(self):
        self.project("""
            find_package(Gloo QUIET COMPONENTS cuda)
            find_package(NCCL 3 QUIET)
            if(Gloo_FOUND OR NCCL_FOUND OR TARGET Gloo::gloo OR TARGET NCCL::nccl)
              message(FATAL_ERROR found)
            endif()
        """)
        self.assertNotIn("Could NOT", self.configure())

    def test_a_missing_component_or_symbol_is_named(self):
        self.project("find_package(Gloo REQUIRED COMPONENTS ibverbs cuda)")
        self.assert_says(self.configure(status=1), "built without cuda")
        self.project("""
            find_package(IBVerbs REQUIRED)
            find_package(IBVerbs REQUIRED COMPONENTS ibv_get_device_list)
            find_package(IBVerbs REQUIRED COMPONENTS ibv_reg_dmabuf_mr)
        """)
        self.assert_says(self.configure(status=1), "missing: ibv_reg_dmabuf_mr")

    def test_a_version_takes_a_later_copy_and_then_stays_put(self):
        self.project("find_package(NCCL 2.28...<3 REQUIRED)")
        self.configure(LD_LIBRARY_PATH=self.root / "new/lib")
        self.assertNotIn("changed", self.configure())
        self.assert_cache(NCCL_LIBRARIES=self.root / "new/lib/libnccl.so")

    def test_a_root_set_after_the_include_counts(self):
        self.project(f"set(NCCL_ROOT {self.root}/new)\nfind_package(NCCL 2.30 EXACT REQUIRED)")
        for _ in range(2):
            self.configure()
            self.assert_cache(NCCL_LIBRARY=self.root / "new/lib/libnccl.so")

    def test_other_packages_appear_only_when_asked_for(self):
        self.layout("""
            "E/include/rccl/rccl.h" = "#define NCCL_MAJOR 2"
            "E/lib/librccl.so" = { c = "void ncclGetVersion() {}" }
        """)
        self.project("find_package(RCCL REQUIRED)\nget_target_property(unused RCCL::rccl TYPE)")
        for _ in range(2):
            self.assertEqual(self.configure().count("--   RCCL "), 1)
        self.assert_cache(RCCL_LIBRARY=self.root / "E/lib/librccl.so")
        self.project()
        self.configure()
        self.assert_says(self.configure(), "Gloo")
        self.assertNotIn("RCCL", self.configure())
        self.assert_cache(RCCL_LIBRARY=None)

    def test_the_projects_own_modules_win_and_agree(self):
        self.write("source/FindNCCL.cmake", 'find_path(NCCL_INCLUDE_DIRS nccl.h)\nmessage(STATUS "parent ${NCCL_INCLUDE_DIRS}")')
        self.write("source/Findnccl.cmake", 'find_path(NCCL_INCLUDE_DIR nccl.h)\nmessage(STATUS "child ${NCCL_INCLUDE_DIR}")')
        self.write("source/child/CMakeLists.txt", "include(ClusterDetect)\nfind_package(nccl)")
        self.project("list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})\nfind_package(NCCL)\nadd_subdirectory(child)")
        output = self.configure(NCCL_HOME=self.root / "new")
        self.assert_says(output, f"parent {self.root}/new/include", f"child {self.root}/new/include")
        self.assertEqual(output.count("-- ClusterDetect:"), 1)

    def test_with_distributed_off_a_find_says_why(self):
        self.project("find_package(Gloo REQUIRED)")
        self.assert_says(self.configure("-DUSE_DISTRIBUTED=OFF", status=1), "USE_DISTRIBUTED=OFF (disabled)")

    def test_no_variable_policy_or_setting_leaks(self):
        self.write("source/CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.12)
            project(demo NONE)
            function(snapshot file)
              get_cmake_property(names VARIABLES)
              list(FILTER names EXCLUDE REGEX _DEPRECATED)
              foreach(name IN LISTS names)
                file(APPEND ${CMAKE_BINARY_DIR}/${file} "${name}=${${name}}\\n")
              endforeach()
              foreach(name INCLUDE_DIRECTORIES LINK_DIRECTORIES COMPILE_OPTIONS BUILDSYSTEM_TARGETS)
                get_directory_property(value ${name})
                file(APPEND ${CMAKE_BINARY_DIR}/${file} "${name}=${value}\\n")
              endforeach()
            endfunction()
            cmake_policy(GET CMP0126 policy)
            snapshot(before)
            find_package(ClusterDetect REQUIRED)
            include(ClusterDetect)
            find_package(Gloo REQUIRED)
            cmake_policy(GET CMP0126 policy)
            snapshot(after)
        """)
        self.assertEqual(self.configure().partition("Warning")[2], "")
        before, after = (set((self.tree / name).read_text().splitlines()) for name in ("before", "after"))
        ours = re.compile(r"ClusterDetect_|Gloo_|GLOO_FOUND|IBVERBS_|NCCL_|MPI_|MPIEXEC_|USE_|CMAKE_MODULE_PATH=|FIND_PACKAGE_MESSAGE_|ARGV|file=|CMAKE_MATCH_")
        self.assertEqual([line for line in after ^ before if not ours.match(line)], [])


if __name__ == "__main__":
    script_test.main()
