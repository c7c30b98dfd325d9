# A project that sets CMAKE_TOOLCHAIN_FILE only if nobody else has must not lose it to ours.
cmake_policy(VERSION 3.21...4.4)

# Configures the project as far as project(), without us, and takes over what that would have set.
function(_clusterdetect_find_own_toolchain)
  unset(ENV{CLUSTERDETECT_OWN_TOOLCHAIN})
  file(READ "${CMAKE_SOURCE_DIR}/CMakeLists.txt" _cd_start)
  string(TOLOWER "${_cd_start}" _cd_start)
  string(REGEX REPLACE "\n[ \t]*project[ \t]*\\(.*" "" _cd_start "${_cd_start}")
  if(NOT _cd_start MATCHES "cmake_toolchain_file|include[ \t]*\\(")
    return()
  endif()

  set(_cd_tree "${CMAKE_BINARY_DIR}/CMakeFiles/ClusterDetect/preamble")
  set(_cd_settings "")
  get_cmake_property(_cd_names CACHE_VARIABLES)
  list(FILTER _cd_names EXCLUDE REGEX "^CMAKE_(TOOLCHAIN_FILE|PROJECT_INCLUDE.*)$")
  foreach(_cd_name IN LISTS _cd_names)
    get_property(_cd_type CACHE ${_cd_name} PROPERTY TYPE)
    if(NOT _cd_type MATCHES "^(INTERNAL|STATIC)$")
      _clusterdetect_add_setting(_cd_settings ${_cd_name} "CACHE ${_cd_type} \"\"")
    endif()
  endforeach()
  file(REMOVE_RECURSE "${_cd_tree}")
  file(WRITE "${_cd_tree}/settings.cmake" "${_cd_settings}")
  execute_process(
    COMMAND
      "${CMAKE_COMMAND}" -E env --unset=CMAKE_TOOLCHAIN_FILE "${CMAKE_COMMAND}" -S
      "${CMAKE_SOURCE_DIR}" -B "${_cd_tree}" -G "${CMAKE_GENERATOR}" -C "${_cd_tree}/settings.cmake"
      "-DCMAKE_PROJECT_INCLUDE_BEFORE=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/report_preamble.cmake"
    OUTPUT_QUIET
    ERROR_QUIET
  )
  include("${_cd_tree}/variables.cmake" OPTIONAL)
  if(NOT _cd_own_CMAKE_TOOLCHAIN_FILE)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH _cd_own_CMAKE_TOOLCHAIN_FILE BASE_DIRECTORY "${CMAKE_SOURCE_DIR}")
  set(ENV{CLUSTERDETECT_OWN_TOOLCHAIN} "${_cd_own_CMAKE_TOOLCHAIN_FILE}")
  foreach(_cd_name IN LISTS _cd_own_names)
    if(NOT DEFINED ${_cd_name})
      set(${_cd_name} "${_cd_own_${_cd_name}}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Appends a set() command for a variable's present value. A further argument is put before the name.
function(_clusterdetect_add_setting _cd_code _cd_name _cd_ending)
  string(REGEX REPLACE "[\\\"$@]" "\\\\\\0" _cd_value "${${_cd_name}}")
  set(
    ${_cd_code}
    "${${_cd_code}}set(\"${ARGN}${_cd_name}\" \"${_cd_value}\" ${_cd_ending})\n"
    PARENT_SCOPE
  )
endfunction()

# From here on the tree is as if it had been configured with -C and the project's own toolchain.
function(_clusterdetect_leave_toolchain_slot)
  set(_cd_ours "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/toolchain.cmake")
  set(_cd_own "$ENV{CLUSTERDETECT_OWN_TOOLCHAIN}")
  set(_cd_file "${CMAKE_PLATFORM_INFO_DIR}/CMakeSystem.cmake")
  file(READ "${_cd_file}" _cd_system)
  unset(CMAKE_TOOLCHAIN_FILE CACHE)
  if(_cd_own STREQUAL "")
    string(REPLACE "include(\"${_cd_ours}\")" "" _cd_system "${_cd_system}")
  else()
    string(REPLACE "${_cd_ours}" "${_cd_own}" _cd_system "${_cd_system}")
    set(CMAKE_TOOLCHAIN_FILE "${_cd_own}" CACHE FILEPATH "The CMake toolchain file")
  endif()
  file(WRITE "${_cd_file}" "${_cd_system}")
  unset(ENV{CLUSTERDETECT_OWN_TOOLCHAIN})
endfunction()
