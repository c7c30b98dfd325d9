cmake_minimum_required(VERSION 3.21...4.4)
project(transport C)

find_package(ClusterDetect REQUIRED)
include(ClusterDetect)

add_executable(transport transport.c)
if(USE_IBVERBS)
  find_package(IBVerbs REQUIRED)
  target_link_libraries(transport PRIVATE IBVerbs::IBVerbs)
  target_compile_definitions(transport PRIVATE WITH_VERBS)
endif()
install(TARGETS transport)
