# Runs in the scope of ClusterDetect's own directory, and extends the module path of the one above.
#
# FetchContent_MakeAvailable() calls add_subdirectory() from a macro, so that is the caller's.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH _cd_directory)
if(NOT _cd_directory IN_LIST CMAKE_MODULE_PATH)
  set(CMAKE_MODULE_PATH ${CMAKE_MODULE_PATH} "${_cd_directory}" PARENT_SCOPE)
endif()
