# Times one ROUTE to the packages from inside the configure. Needs CMake 3.23 for microseconds.
cmake_minimum_required(VERSION 3.23...4.4)
project(bench C CXX)

macro(plain_find name header library)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${library} REQUIRED)
  add_library(${name}::${library} UNKNOWN IMPORTED)
  set_target_properties(
    ${name}::${library}
    PROPERTIES
      IMPORTED_LOCATION "${${name}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}"
  )
endmacro()

if(ROUTE STREQUAL "vendored")
  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/../../cmake")
else()
  list(APPEND CMAKE_MODULE_PATH "${MODULES}")
endif()

string(TIMESTAMP start "%s%f")
if(ROUTE STREQUAL "floor")
  execute_process(COMMAND /bin/true OUTPUT_VARIABLE unused)
  foreach(number RANGE 1 60)
    set(FLOOR_${number} "/some/path/${number}" CACHE PATH "" FORCE)
  endforeach()
elseif(ROUTE MATCHES "include|vendored|targets")
  include(ClusterDetect)
  if(ROUTE STREQUAL "targets")
    find_package(IBVerbs REQUIRED)
    find_package(Gloo REQUIRED)
    find_package(NCCL REQUIRED)
  endif()
elseif(ROUTE MATCHES "plain|tuned|usual")
  plain_find(IBVerbs infiniband/verbs.h ibverbs)
  plain_find(Gloo gloo/common/common.h gloo)
  plain_find(NCCL nccl.h nccl)
  if(ROUTE STREQUAL "tuned")
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI REQUIRED COMPONENTS CXX)
  elseif(ROUTE STREQUAL "usual")
    find_package(MPI REQUIRED)
    try_run(
      status
      compiled
      "${CMAKE_BINARY_DIR}"
      "${CMAKE_CURRENT_SOURCE_DIR}/nccl_version.cpp"
      LINK_LIBRARIES NCCL::nccl
    )
  endif()
endif()
string(TIMESTAMP end "%s%f")
math(EXPR elapsed "${end} - ${start}")
message(STATUS "elapsed ${elapsed}")
