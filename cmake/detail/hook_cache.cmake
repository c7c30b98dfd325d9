# `detect run` passes this with -C, after the user's own arguments. It takes the slot that users
# need least, and leaves CMAKE_PROJECT_INCLUDE and the toolchain file to them.
if(NOT "${CMAKE_PROJECT_INCLUDE_BEFORE}" MATCHES "^$|/detail/hook_before\\.cmake$")
  set(ClusterDetect__INCLUDE_BEFORE "${CMAKE_PROJECT_INCLUDE_BEFORE}" CACHE INTERNAL "")
endif()
set(
  CMAKE_PROJECT_INCLUDE_BEFORE
  "${CMAKE_CURRENT_LIST_DIR}/hook_before.cmake"
  CACHE FILEPATH
  "From detect run"
  FORCE
)
# A preset is applied after this file, and may take that slot back.
if("${CMAKE_PROJECT_INCLUDE}" STREQUAL "")
  set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/../Inject.cmake" CACHE FILEPATH "" FORCE)
endif()
