cmake_minimum_required(VERSION 3.21...4.4)

# Vendored (FetchContent, add_subdirectory): only make include(ClusterDetect) resolve.
if(NOT CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  include("${CMAKE_CURRENT_LIST_DIR}/cmake/detail/vendor.cmake")
  return()
endif()

include(cmake/detail/version.cmake)
project(
  ClusterDetect
  VERSION ${_ClusterDetect_RELEASE}
  DESCRIPTION "Finds verbs, Gloo, NCCL and MPI, and checks that they will link"
  LANGUAGES CXX
)

option(BUILD_TESTING "Build the tests" ON)
option(ClusterDetect_WERROR "Treat compiler warnings as errors" OFF)
option(ClusterDetect_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(ClusterDetect_UNITY "Compile many files at once, which is several times quicker" ON)
option(ClusterDetect_FUZZ "Build tests/fuzz with libFuzzer; needs Clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(
  -Wall
  -Wextra
  -Wshadow
  -Wconversion
  $<$<BOOL:${ClusterDetect_WERROR}>:-Werror>
)
if(ClusterDetect_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
if(ClusterDetect_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

add_subdirectory(detector)
add_subdirectory(packaging)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
