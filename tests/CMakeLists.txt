find_package(GTest REQUIRED)
include(GoogleTest)

add_library(layout STATIC support/layout.cpp)
target_include_directories(layout PUBLIC .)
target_link_libraries(layout PUBLIC clusterdetect_tool)
target_compile_definitions(
  layout
  PUBLIC CASES_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/cases"
  PRIVATE LAYOUT_CACHE="${CMAKE_CURRENT_BINARY_DIR}/layout-cache"
)
add_executable(make_layout support/make_layout.cpp)
target_link_libraries(make_layout PRIVATE layout)

# The distribution's Python, which has the distribution's modules.
find_program(ClusterDetect_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

# Runs one unittest file of the calling directory. Further arguments go to its environment.
function(add_script_test name file label)
  add_test(
    NAME ${name}
    COMMAND "${ClusterDetect_TEST_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${file}" -v
  )
  set(
    environment
    "PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support"
    "CLUSTERDETECT_BUILD=${PROJECT_BINARY_DIR}"
    ${ARGN}
  )
  set_tests_properties(
    ${name}
    PROPERTIES LABELS ${label} ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 1500
  )
endfunction()

# Each folder with a CMakeLists.txt is a suite. Labels: unit, cli, cmake, real, slow.
# The first two make up the quick preset, so they may need no root, network or heavy package.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory("${directory}")
endforeach()
