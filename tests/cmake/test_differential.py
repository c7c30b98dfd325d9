"""Never worse: the same projects with and without `detect run`, and plain CMake is the oracle."""

import re

import script_test
from projects import APP, Unedited

REAL_VERBS = "#include <infiniband/verbs.h>\nint main(void) { int n; ibv_get_device_list(&n); return 0; }"
NOTHING = "int main(void) { return 0; }"

# Each shape builds and runs with plain CMake.
SHAPES = {
    "no package": (APP + "target_link_libraries(app m)", NOTHING),
    "an option that is off": ('option(USE_NCCL "" OFF)\nif(USE_NCCL)\nfind_library(NCCL_LIBRARY nccl)\nendif()\n' + APP +
                              "target_link_libraries(app ${NCCL_LIBRARY})", NOTHING),
    "an own target with our name": ("add_library(gloo STATIC part.c)\nadd_library(mpi ALIAS gloo)\n" + APP + "target_link_libraries(app gloo mpi)", NOTHING),
    "a foreign library with our name": ("find_library(LIB fabric HINTS ../cloth)\n" + APP + "target_link_libraries(app ${LIB})",
                                        "int weave(void);\nint main(void) { return weave(); }"),
    "its own header with our name": ("find_path(INC nccl.h HINTS shim)\n" + APP + "target_include_directories(app PRIVATE ${INC})",
                                     "#include <nccl.h>\nint main(void) { return IS_SHIM - 1; }"),
    "a check for another header": ("include(CheckIncludeFile)\ncheck_include_file(stdio.h A)\ncheck_include_file(none.h B)\n"
                                   "if(NOT A OR B)\nmessage(FATAL_ERROR)\nendif()\n" + APP, NOTHING),
    "pkg-config for another module": ("find_package(PkgConfig)\npkg_check_modules(H REQUIRED IMPORTED_TARGET hiredis)\n" + APP +
                                      "target_link_libraries(app PkgConfig::H)", NOTHING),
    "the system's verbs by restriction": ("find_path(INC infiniband/verbs.h PATHS /usr/include NO_DEFAULT_PATH)\n" + APP +
                                          "target_link_libraries(app ibverbs)", REAL_VERBS),
    "the system's MPI": ("find_package(MPI REQUIRED)\n" + APP + "target_link_libraries(app MPI::MPI_C)", "#include <mpi.h>\n" + NOTHING),
    "a Config file of the system": ("find_package(UCX REQUIRED)\n" + APP + "target_link_libraries(app ucx::ucp)", NOTHING),
}

# Lookups for other things, in every form whose result a stand-in could change.
OTHER_LOOKUPS = r"""
function(show)
  foreach(name IN LISTS ARGN)
    get_property(type CACHE ${name} PROPERTY TYPE)
    get_property(help CACHE ${name} PROPERTY HELPSTRING)
    set(cached "$CACHE{${name}}")
    if(DEFINED CACHE{${name}})
      set_property(CACHE ${name} PROPERTY VALUE "")
    endif()
    message(STATUS "seen ${name}: normal '${${name}}', cache '${cached}' ${type} '${help}'")
    if(DEFINED CACHE{${name}})
      set_property(CACHE ${name} PROPERTY VALUE "${cached}")
    endif()
  endforeach()
endfunction()
string(REGEX MATCH "(kept)" unused kept)
find_library(A hiredis)
find_library(B NAMES none hiredis DOC "")
find_path(C stdio.h DOC "a;b \\ \${c} [ \"d\"" PATHS "" "x;y")
find_file(D odd.h PATHS "${PROJECT_SOURCE_DIR}/a[b")
find_path(E stdio.h NO_CACHE)
set(F F-NOTFOUND)
find_library(F hiredis)
set(G preset)
find_library(G hiredis)
find_library(H none)
find_library(I fabric_of_mine ../cloth)
find_library(RELATIVE hiredis)
function(inner)
  find_path(J stdio.h NO_CACHE)
  find_path(K stdio.h)
  show(J K)
endfunction()
inner()
find_path(L gloo.h PATHS ${PROJECT_SOURCE_DIR}/mpi)
set(M "")
find_library(M nccl)
show(A B C D E F G H I J K L M RELATIVE)
message(STATUS "seen ${CMAKE_MATCH_1}")
"""
REDEFINITION = "macro(find_library name)\n_find_library(${name} ${ARGN})\nset(redefined ${name})\nendmacro()\n"


class Differential(Unedited):
    def setUp(self):
        super().setUp()
        self.layout("""
            "E/include/rdma/fabric.h" = ""
            "E/lib/libfabric.so" = { c = "void fi_getinfo() {}", soname = "libfabric.so" }
            "cloth/libfabric.so" = { c = "int weave() { return 0; }", soname = "libfabric.so" }
            "source/shim/nccl.h" = "#define IS_SHIM 1"
            "source/part.c" = "int part;"
            "source/a[b/odd.h" = ""
        """)

    def commands(self):
        self.output()
        return self.run_command("ninja", "-C", self.tree, "-t", "commands", "app").stdout

    def test_projects_that_we_have_nothing_for_build_with_the_very_same_commands(self):
        for name, (body, main) in SHAPES.items():
            with self.subTest(name):
                self.unedited(body, main)
                self.plain()
                expected = self.commands()
                self.start_afresh()
                self.wrapped()
                self.assertEqual(self.commands(), expected)
                self.start_afresh()

    def test_other_lookups_give_identical_results(self):
        for release, before, after in (("3.10", "", ""), ("3.21", "", ""), ("3.21", REDEFINITION, ""), ("3.21", "", REDEFINITION)):
            with self.subTest(release=release, before=before, after=after):
                # A macro would mangle the odd arguments by itself.
                body = 'find_library(A hiredis)\nmessage(STATUS "seen ${A} ${redefined}")' if before or after else OTHER_LOOKUPS
                self.write("source/CMakeLists.txt", f"cmake_minimum_required(VERSION {release})\n{before}project(demo C)\n{after}{body}")
                seen = []
                for configure in (self.plain, self.wrapped):
                    seen.append([re.findall("seen .*", configure("-DRELATIVE=source/part.c")) for _ in range(2)])
                    self.start_afresh()
                self.assertTrue(seen[0][0])
                self.assertEqual(seen[1], seen[0])


if __name__ == "__main__":
    script_test.main()
