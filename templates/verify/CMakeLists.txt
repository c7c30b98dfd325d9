# The project that `detect verify` builds. It uses ClusterDetect as any other project would.
cmake_minimum_required(VERSION 3.21)
project(ClusterDetectVerify LANGUAGES CXX)

find_package(ClusterDetect REQUIRED)
list(APPEND ClusterDetect_PACKAGES CUDA)
include(ClusterDetect)

if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
# A generator expression keeps multi-configuration generators from adding a directory.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")

function(add_program name)
  add_executable(verify_${name} ${name}.cpp)
  target_link_libraries(verify_${name} PRIVATE ${ARGN})
endfunction()

if(ClusterDetect_IBVerbs_FOUND)
  find_package(IBVerbs REQUIRED)
  add_program(ibverbs IBVerbs::IBVerbs)
endif()

if(ClusterDetect_Gloo_FOUND)
  find_package(Gloo REQUIRED)
  add_program(gloo Gloo::gloo)
  if(ClusterDetect_IBVerbs_FOUND AND "ibverbs" IN_LIST ClusterDetect_Gloo_FEATURES)
    target_link_libraries(verify_gloo PRIVATE IBVerbs::IBVerbs)
    target_compile_definitions(verify_gloo PRIVATE WITH_VERBS)
  endif()
endif()

if(ClusterDetect_NCCL_FOUND)
  find_package(NCCL REQUIRED)
  add_program(nccl NCCL::nccl ${CMAKE_DL_LIBS})
  add_program(nccl_allreduce NCCL::nccl ${CMAKE_DL_LIBS})
endif()

if(ClusterDetect_MPI_FOUND)
  add_program(mpi ClusterDetect::MPI)
endif()

# These are looked for only on request.
set(
  further_packages
  RDMACM
  UCX
  Libfabric
  RCCL
  HCCL
)
foreach(package IN LISTS further_packages)
  find_package(${package} QUIET)
endforeach()

if(RDMACM_FOUND)
  add_program(rdmacm RDMACM::rdmacm)
endif()

if(UCX_FOUND)
  add_program(ucx UCX::ucp)
endif()

if(Libfabric_FOUND)
  add_program(libfabric Libfabric::fabric)
endif()

if(RCCL_FOUND)
  add_executable(verify_rccl nccl.cpp)
  target_link_libraries(verify_rccl PRIVATE RCCL::rccl ${CMAKE_DL_LIBS})
  target_compile_definitions(verify_rccl PRIVATE WITH_RCCL)
endif()

if(HCCL_FOUND)
  add_program(hccl HCCL::hccl ${CMAKE_DL_LIBS})
endif()

# Every package has a program that shows which copy loads.
file(STRINGS described.txt described_packages)
foreach(package IN LISTS described_packages)
  if(package MATCHES "^(IBVerbs|Gloo|MPI|CUDA)$")
    set(${package}_FOUND ${ClusterDetect_${package}_FOUND})
    list(APPEND further_packages ${package})
  elseif(NOT package IN_LIST further_packages)
    find_package(${package} QUIET)
    list(APPEND further_packages ${package})
  endif()
  if(${package}_FOUND)
    string(TOLOWER "described_${package}" name)
    get_property(targets GLOBAL PROPERTY ClusterDetect__${package}_TARGETS)
    list(GET targets 0 target)
    add_program(${name} -Wl,--no-as-needed ${target} ${CMAKE_DL_LIBS})
    if("static" IN_LIST ClusterDetect_${package}_FEATURES)
      target_compile_definitions(verify_${name} PRIVATE IS_STATIC)
    endif()
  endif()
endforeach()

# With a toolchain file, only CMake knows these.
set(answers "cross=${CMAKE_CROSSCOMPILING}\n")
foreach(package IBVerbs Gloo NCCL MPI)
  string(APPEND answers "${package}=${ClusterDetect_${package}_FOUND}\n")
endforeach()
foreach(package IN LISTS further_packages)
  string(APPEND answers "${package}=${${package}_FOUND}\n")
endforeach()
file(WRITE "${CMAKE_BINARY_DIR}/answers.txt" "${answers}")
