# Stands in for find_path(), find_file() and find_library(). A lookup that is not for one of our
# packages goes straight to CMake's own command.
#
# These functions record the project's policies, and CMake's own command then runs under them. We
# set only the two that concern the language itself.
cmake_policy(SET CMP0053 NEW)
cmake_policy(SET CMP0054 NEW)

macro(_clusterdetect_look_up_with_care _cd_command)
  _clusterdetect_load(run/find)
  _clusterdetect_quote_arguments(_cd_quoted)
  get_property(_cd_pattern GLOBAL PROPERTY ClusterDetect__run_NAMES)
  if(_cd_arguments MATCHES "${_cd_pattern}")
    _clusterdetect_answer_lookup(${_cd_command})
  endif()
  cmake_language(EVAL CODE "__${_cd_command}(\"\${_cd_variable}\" ${_cd_quoted})")
endmacro()

# CMake's command may have set or removed a normal variable, but only in our function's scope.
macro(_clusterdetect_hand_result_up)
  set(_cd_result "${${_cd_variable}}")
  set(_cd_normal "${_cd_result}")
  if(DEFINED CACHE{${_cd_variable}})
    set(_cd_cached "$CACHE{${_cd_variable}}")
    set_property(CACHE "${_cd_variable}" PROPERTY VALUE "")
    set(_cd_normal "${${_cd_variable}}")
    set_property(CACHE "${_cd_variable}" PROPERTY VALUE "${_cd_cached}")
  endif()
  if(_cd_normal MATCHES .)
    set("${_cd_variable}" "${_cd_result}" PARENT_SCOPE)
  else()
    unset("${_cd_variable}" PARENT_SCOPE)
  endif()
endmacro()

# A project may make thousands of lookups, so each stand-in has this code itself, and calls nothing
# of ours for most. Expanding a list would lose an empty argument, and split one with a semicolon.
set(
  _clusterdetect_body
  [=[
  set(_cd_is_busy TRUE)
  set(_cd_before "${${_cd_variable}}")
  get_property(_cd_pattern GLOBAL PROPERTY ClusterDetect__run_NAME_STARTS)
  list(LENGTH ARGV _cd_count)
  if(_cd_count EQUAL ARGC AND NOT ARGV MATCHES "${_cd_pattern}")
    __@command@(${ARGV})
  else()
    set(_cd_arguments "${ARGV}")
    _clusterdetect_look_up_with_care(@command@)
  endif()
  if(NOT "x${${_cd_variable}}" STREQUAL "x${_cd_before}")
    _clusterdetect_hand_result_up()
  endif()
]=]
)

# Redefining a command keeps the old one under a leading underscore, so defining each of these twice
# moves CMake's own to two underscores. There it survives a project that redefines the command too.
# If one has already done so, its version calls the name with one underscore, and that is enough.
foreach(_clusterdetect_command IN ITEMS find_path find_file find_library)
  string(REPLACE @command@ ${_clusterdetect_command} _clusterdetect_code "${_clusterdetect_body}")
  set(
    _clusterdetect_code
    "${_clusterdetect_command} _cd_variable)\n${_clusterdetect_code}endfunction()"
  )
  if(NOT COMMAND _${_clusterdetect_command})
    cmake_language(EVAL CODE "function(${_clusterdetect_code}")
  endif()
  cmake_language(EVAL CODE "function(_${_clusterdetect_code}")
endforeach()
unset(_clusterdetect_body)
unset(_clusterdetect_code)
unset(_clusterdetect_command)
