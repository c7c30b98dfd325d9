"""A checkout instead of an install."""

import script_test
from harness import BUILD, SOURCE
from versioned import OnEachCMake

ADDS_NOTHING = """
include(ClusterDetect)
find_package(Gloo REQUIRED)
get_directory_property(directories SUBDIRECTORIES)
foreach(directory IN LISTS directories ITEMS .)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  get_directory_property(tests DIRECTORY ${directory} TESTS)
  if(targets OR tests OR DEFINED BUILD_TESTING)
    message(FATAL_ERROR "added ${targets} ${tests}")
  endif()
endforeach()
"""


class Vendored(OnEachCMake):
    def setUp(self):
        super().setUp()
        self.layout('"E" = { install = "gloo" }')
        self.environment.update(CONDA_PREFIX=str(self.root / "E"), ClusterDetect_PROBE_CACHE=str(BUILD / "tests/probe-cache"))

    def check(self, way):
        self.project(way + ADDS_NOTHING, include=False)
        self.configure()
        self.assertNotIn("building the probe", self.configure())
        self.assert_cache(Gloo_LIBRARY=self.root / "E/lib/libgloo.a")

    def test_add_subdirectory(self):
        self.check(f"add_subdirectory({SOURCE} vendored)")

    def test_fetch_content(self):
        self.check(f"include(FetchContent)\nFetchContent_Declare(ClusterDetect SOURCE_DIR {SOURCE})\nFetchContent_MakeAvailable(ClusterDetect)")

    def test_module_path(self):
        self.check(f"list(APPEND CMAKE_MODULE_PATH {SOURCE}/cmake)")

    def test_nothing_is_built_when_distributed_is_off(self):
        self.project(f"include({SOURCE}/cmake/ClusterDetect.cmake)", include=False)
        self.configure(USE_DISTRIBUTED="0")
        self.assertFalse((self.tree / "CMakeFiles/ClusterDetect").exists())


if __name__ == "__main__":
    script_test.main()
