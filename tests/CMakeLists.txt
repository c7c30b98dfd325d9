find_package(GTest REQUIRED)
include(GoogleTest)

# Each folder with a CMakeLists.txt is a suite. Labels: unit, cli, cmake, real, slow.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH directory)
  add_subdirectory("${directory}")
endforeach()
