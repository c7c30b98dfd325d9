# Whose cache entry is it? One is ours while it still has the value that the last configure ended
# with, and -D has not been used on it since. These INTERNAL entries keep track:
#
#   ClusterDetect__WATCHED        the names that were not the user's
#   ClusterDetect__SHADOW_<name>  the value that such an entry ended with; the project may have set it
#   ClusterDetect__WRITTEN        the names that we wrote
#   ClusterDetect__LAST_<name>    the value that we wrote

# -D and presets leave this help text, until the project gives the entry its own.
macro(_clusterdetect_is_from_command_line name result)
  get_property(${result} CACHE ${name} PROPERTY HELPSTRING)
  string(COMPARE EQUAL "${${result}}" "No help, variable specified on the command line." ${result})
endmacro()

# Blanks our entries in the caller's scope, so that each value still seen there is the user's.
function(_clusterdetect_hide_own_entries)
  set(_cd_own "")
  foreach(_cd_name IN LISTS ClusterDetect__WATCHED)
    set(_cd_value "$CACHE{${_cd_name}}")
    if(_cd_value STREQUAL "")
      continue()
    endif()
    _clusterdetect_is_from_command_line(${_cd_name} _cd_is_typed)
    # Later in the same configure, any change is the project's, and a switch is no reason to act.
    if(ClusterDetect__ONLY AND _cd_name MATCHES "^USE_")
      set(${_cd_name} "" PARENT_SCOPE)
    elseif(_cd_value STREQUAL "$CACHE{ClusterDetect__SHADOW_${_cd_name}}" AND NOT _cd_is_typed)
      list(APPEND _cd_own ${_cd_name})
      # What shows through a blank entry is a normal variable, and so a pin.
      set_property(CACHE ${_cd_name} PROPERTY VALUE "")
      set(${_cd_name} "${${_cd_name}}" PARENT_SCOPE)
      set_property(CACHE ${_cd_name} PROPERTY VALUE "${_cd_value}")
    elseif(NOT ClusterDetect__ONLY)
      _clusterdetect_disown(${_cd_name})
    endif()
  endforeach()
  set(_cd_own "${_cd_own}" PARENT_SCOPE)
endfunction()

function(_clusterdetect_disown name)
  unset(ClusterDetect__SHADOW_${name} CACHE)
  unset(ClusterDetect__LAST_${name} CACHE)
  foreach(_cd_list IN ITEMS ClusterDetect__WATCHED ClusterDetect__WRITTEN)
    set(_cd_names "$CACHE{${_cd_list}}")
    list(REMOVE_ITEM _cd_names ${name})
    set(${_cd_list} "${_cd_names}" CACHE INTERNAL "")
  endforeach()
endfunction()

function(_clusterdetect_watch)
  set(_cd_names $CACHE{ClusterDetect__WATCHED} ${ARGN})
  list(REMOVE_DUPLICATES _cd_names)
  set(ClusterDetect__WATCHED "${_cd_names}" CACHE INTERNAL "")
endfunction()

function(_clusterdetect_write name value type cause)
  if(NOT "${${name}}" MATCHES "^ *$|NOTFOUND$")
    return()
  endif()
  set(${name} "${value}" CACHE ${type} "From ClusterDetect" FORCE)
  set(ClusterDetect__SHADOW_${name} "${value}" CACHE INTERNAL "")
  set(_cd_last "$CACHE{ClusterDetect__LAST_${name}}")
  if(_cd_last STREQUAL value)
    return()
  endif()
  set(ClusterDetect__LAST_${name} "${value}" CACHE INTERNAL "")
  if(NOT _cd_last STREQUAL "")
    message(STATUS "  ${name} changed from ${_cd_last} to ${value}: ${cause}")
    return()
  endif()
  set(ClusterDetect__WRITTEN "$CACHE{ClusterDetect__WRITTEN};${name}" CACHE INTERNAL "")
  set(ClusterDetect__WATCHED "$CACHE{ClusterDetect__WATCHED};${name}" CACHE INTERNAL "")
  if(NOT type STREQUAL "BOOL")
    mark_as_advanced(${name})
  endif()
  get_property(_cd_is_first GLOBAL PROPERTY ClusterDetect__IS_FIRST)
  if(NOT _cd_is_first)
    message(STATUS "  ${name} set to ${value}: ${cause}")
  endif()
endfunction()

function(_clusterdetect_drop name cause)
  if(name IN_LIST _cd_own)
    message(STATUS "  ${name} removed (was $CACHE{${name}}): ${cause}")
    unset(${name} CACHE)
  endif()
  _clusterdetect_disown(${name})
endfunction()

# Spells a user's entry as they meant it. It stays theirs.
function(_clusterdetect_correct name value)
  if(DEFINED CACHE{${name}} AND "$CACHE{${name}}" STREQUAL "${${name}}")
    set_property(CACHE ${name} PROPERTY VALUE "${value}")
  endif()
endfunction()

# option() drops a normal variable that hides a -D entry, unless that entry has a type.
function(_clusterdetect_allow_hiding name)
  if(DEFINED CACHE{${name}})
    set_property(CACHE ${name} PROPERTY TYPE BOOL)
  endif()
endfunction()

# FindMPI caches what it learns from a wrapper, and would keep it for the next one.
function(_clusterdetect_forget_derived pattern)
  get_cmake_property(_cd_names CACHE_VARIABLES)
  list(FILTER _cd_names INCLUDE REGEX "${pattern}")
  foreach(_cd_name IN LISTS _cd_names)
    _clusterdetect_is_from_command_line(${_cd_name} _cd_is_typed)
    if(NOT _cd_is_typed)
      unset(${_cd_name} CACHE)
    endif()
  endforeach()
endfunction()

# Gives a project's own target what its lookup leaves out.
function(_clusterdetect_repair target include_dirs libraries)
  if(TARGET ${target})
    get_target_property(_cd_is_imported ${target} IMPORTED)
    if(_cd_is_imported)
      set(_cd_kind INTERFACE_)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY ${_cd_kind}INCLUDE_DIRECTORIES "${include_dirs}")
    set_property(TARGET ${target} APPEND PROPERTY ${_cd_kind}LINK_LIBRARIES "${libraries}")
  endif()
endfunction()

# At the end of the configure: what the project itself cached or forced is not the user's either.
function(_clusterdetect_settle)
  foreach(_cd_name IN LISTS ClusterDetect__WATCHED)
    if(DEFINED CACHE{${_cd_name}})
      set(ClusterDetect__SHADOW_${_cd_name} "$CACHE{${_cd_name}}" CACHE INTERNAL "")
    endif()
  endforeach()
  if(COMMAND _clusterdetect_finish)
    _clusterdetect_finish()
  endif()
endfunction()
