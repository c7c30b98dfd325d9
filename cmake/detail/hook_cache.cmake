# `detect run` passes this with -C, after the user's own arguments. It takes the slot that users
# need least, and leaves CMAKE_PROJECT_INCLUDE and the toolchain file to them. The patterns also
# match our files in a place that ClusterDetect has since been moved from.
if(NOT "${CMAKE_PROJECT_INCLUDE_BEFORE}" MATCHES "/detail/hook_before\\.cmake$")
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
if("${CMAKE_PROJECT_INCLUDE}" MATCHES "^$|/ClusterDetect/(detail/\\.\\./)?Inject\\.cmake$")
  set(CMAKE_PROJECT_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/../Inject.cmake" CACHE FILEPATH "" FORCE)
endif()

# The options of `detect run` come through the environment, so that they reach a nested cmake too.
foreach(_clusterdetect_name IN ITEMS REQUIRE PACKAGES PROFILE)
  set(
    ClusterDetect__RUN_${_clusterdetect_name}
    "$ENV{CLUSTERDETECT_${_clusterdetect_name}}"
    CACHE INTERNAL
    ""
  )
endforeach()
foreach(_clusterdetect_name $ENV{CLUSTERDETECT_DEFINITIONS})
  set(
    ${_clusterdetect_name}
    "$ENV{${_clusterdetect_name}}"
    CACHE UNINITIALIZED
    "No help, variable specified on the command line."
    FORCE
  )
endforeach()
unset(_clusterdetect_name)
