# Takes over a build tree that was configured without ClusterDetect, or in cache format 1, or whose
# user wants a fresh start.

# Format 1 listed the entries that were not the user's, and those among them that we wrote.
function(_clusterdetect_migrate_format_1)
  set(ClusterDetect__TRACKED "" CACHE INTERNAL "")
  foreach(_cd_name IN LISTS ClusterDetect__WATCHED)
    if(DEFINED CACHE{ClusterDetect__SHADOW_${_cd_name}})
      set(_cd_owner "project;start;include")
      if(_cd_name IN_LIST ClusterDetect__WRITTEN)
        set(_cd_owner ours)
      endif()
      set_property(CACHE ClusterDetect__TRACKED APPEND PROPERTY VALUE ${_cd_name})
      set(ClusterDetect__OWNER_${_cd_name} "${_cd_owner}" CACHE INTERNAL "")
    endif()
    unset(ClusterDetect__LAST_${_cd_name} CACHE)
  endforeach()
  foreach(_cd_name IN ITEMS WATCHED WRITTEN WANTED)
    unset(ClusterDetect__${_cd_name} CACHE)
  endforeach()
endfunction()

function(_clusterdetect_adopt history)
  set(_cd_owner leftover)
  set(${history} foreign-unfinished PARENT_SCOPE)
  # Only a configure that reaches its end writes this file.
  if(
    EXISTS "${CMAKE_BINARY_DIR}/CMakeFiles/TargetDirectories.txt"
    OR DEFINED ClusterDetect__WATCHED
  )
    set(_cd_owner inherited)
    set(${history} foreign-finished PARENT_SCOPE)
  endif()
  if(DEFINED ClusterDetect__WATCHED)
    _clusterdetect_migrate_format_1()
  endif()

  # Any of these may turn out to be the result of a lookup for one of our packages.
  set(_cd_paths "")
  get_cmake_property(_cd_names CACHE_VARIABLES)
  list(FILTER _cd_names EXCLUDE REGEX "^CMAKE_")
  foreach(_cd_name IN LISTS _cd_names)
    get_property(_cd_type CACHE "${_cd_name}" PROPERTY TYPE)
    if(_cd_type MATCHES "PATH$" AND "$CACHE{${_cd_name}}" MATCHES "^/")
      list(APPEND _cd_paths "${_cd_name}")
    endif()
  endforeach()
  set(ClusterDetect__ADOPTED "${_cd_paths}" CACHE INTERNAL "")
  set(ClusterDetect__ADOPTED_AS ${_cd_owner} CACHE INTERNAL "")
endfunction()

function(_clusterdetect_forget)
  get_cmake_property(_cd_names CACHE_VARIABLES)
  list(FILTER _cd_names INCLUDE REGEX "^ClusterDetect_(REFRESH$|_MEMORY$|_ENV_|_KEPT_)")
  foreach(_cd_name IN LISTS _cd_names)
    unset(${_cd_name} CACHE)
  endforeach()
  set(ClusterDetect__DERIVED_FROM_MPI forgotten CACHE INTERNAL "")
endfunction()
