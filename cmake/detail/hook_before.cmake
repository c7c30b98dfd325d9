# Stands in CMAKE_PROJECT_INCLUDE_BEFORE for `detect run`, and for whatever the user had there.
foreach(_clusterdetect_users_file IN LISTS ClusterDetect__INCLUDE_BEFORE)
  include("${_clusterdetect_users_file}")
endforeach()
unset(_clusterdetect_users_file)

# CMake caches the environment's toolchain file even in a tree that is past reading one.
if(
  CMAKE_TOOLCHAIN_FILE MATCHES "/detail/run/toolchain\\.cmake$"
  AND EXISTS "${CMAKE_BINARY_DIR}/CMakeFiles/${CMAKE_VERSION}/CMakeSystem.cmake"
)
  unset(CMAKE_TOOLCHAIN_FILE CACHE)
endif()

include("${CMAKE_CURRENT_LIST_DIR}/hook_project.cmake")
