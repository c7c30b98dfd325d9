# Supplies what a package's own Config file takes for granted.

# The Config file looks for what its libraries link, and must find the copies beside them.
function(_clusterdetect_search_beside name prefix)
  set_property(GLOBAL PROPERTY ClusterDetect__SAVED_PREFIX_PATH "$ENV{CMAKE_PREFIX_PATH}")
  set(ENV{CMAKE_PREFIX_PATH} "${prefix}:$ENV{CMAKE_PREFIX_PATH}")
  # find_package() sets this variable last.
  variable_watch(${name}_CONSIDERED_CONFIGS _clusterdetect_restore_prefix_path)
endfunction()

function(_clusterdetect_restore_prefix_path)
  get_property(_cd_is_saved GLOBAL PROPERTY ClusterDetect__SAVED_PREFIX_PATH SET)
  if(_cd_is_saved AND ARGV1 MATCHES "MODIFIED")
    get_property(_cd_saved GLOBAL PROPERTY ClusterDetect__SAVED_PREFIX_PATH)
    set(ENV{CMAKE_PREFIX_PATH} "${_cd_saved}")
    set_property(GLOBAL PROPERTY ClusterDetect__SAVED_PREFIX_PATH)
  endif()
endfunction()

# The Config file does not know that its libraries need a newer libstdc++ than the compiler's.
function(_clusterdetect_add_runtime name libraries)
  set_property(DIRECTORY APPEND PROPERTY _ClusterDetect_RUNTIME_USERS "${name}")
  set_property(DIRECTORY PROPERTY _ClusterDetect_RUNTIME_OF_${name} "${libraries}")
  cmake_language(DEFER CALL _clusterdetect_add_runtimes)
endfunction()

function(_clusterdetect_add_runtimes)
  get_directory_property(_cd_names _ClusterDetect_RUNTIME_USERS)
  get_directory_property(_cd_targets IMPORTED_TARGETS)
  foreach(_cd_name IN LISTS _cd_names)
    get_directory_property(_cd_runtime _ClusterDetect_RUNTIME_OF_${_cd_name})
    string(TOLOWER "${_cd_name}" _cd_name)
    foreach(_cd_target IN LISTS _cd_targets)
      string(TOLOWER "${_cd_target}" _cd_lower)
      get_property(_cd_linked TARGET ${_cd_target} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(GET _cd_runtime 0 _cd_first)
      if(_cd_lower MATCHES "^${_cd_name}(::|_|$)" AND NOT _cd_first IN_LIST _cd_linked)
        set_property(TARGET ${_cd_target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES ${_cd_runtime})
      endif()
    endforeach()
  endforeach()
endfunction()
