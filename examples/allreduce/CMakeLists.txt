cmake_minimum_required(VERSION 3.21...4.4)
project(allreduce CXX)

find_package(ClusterDetect REQUIRED)
include(ClusterDetect)

find_package(Gloo REQUIRED)
add_executable(allreduce allreduce.cpp)
target_compile_features(allreduce PRIVATE cxx_std_17)
target_link_libraries(allreduce PRIVATE Gloo::gloo)
