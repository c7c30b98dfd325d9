# Stands in for find_path(), find_file() and find_library(). A lookup that is not for one of our
# packages goes straight to CMake's own command.
#
# These functions record the project's policies, and CMake's own command then runs under them. We
# set only the two that concern the language itself.
cmake_policy(SET CMP0053 NEW)
cmake_policy(SET CMP0054 NEW)

# Calls CMake's own command with the arguments of the function that this is used in.
macro(_clusterdetect_look_up _cd_command)
  set(_cd_is_busy TRUE)
  set(_cd_before "${${_cd_variable}}")
  get_property(_cd_pattern GLOBAL PROPERTY ClusterDetect__run_NAME_STARTS)
  list(LENGTH _cd_arguments _cd_count)
  # Expanding a list would lose an empty argument, and split one that has a semicolon.
  if(_cd_count EQUAL ARGC AND NOT _cd_arguments MATCHES ";;|;$|[[\\]|${_cd_pattern}")
    cmake_language(CALL __${_cd_command} ${_cd_arguments})
  else()
    _clusterdetect_look_up_with_care(${_cd_command})
  endif()
  if(NOT "x${${_cd_variable}}" STREQUAL "x${_cd_before}")
    _clusterdetect_hand_result_up()
  endif()
endmacro()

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

# Redefining a command keeps the old one under a leading underscore, so defining each of these twice
# moves CMake's own to two underscores. There it survives a project that redefines the command too.
# If one has already done so, its version calls the name with one underscore, and that is enough.
if(NOT COMMAND _find_path)
  function(find_path _cd_variable)
    set(_cd_arguments "${ARGV}")
    _clusterdetect_look_up(find_path)
  endfunction()
endif()
function(_find_path _cd_variable)
  set(_cd_arguments "${ARGV}")
  _clusterdetect_look_up(find_path)
endfunction()

if(NOT COMMAND _find_file)
  function(find_file _cd_variable)
    set(_cd_arguments "${ARGV}")
    _clusterdetect_look_up(find_file)
  endfunction()
endif()
function(_find_file _cd_variable)
  set(_cd_arguments "${ARGV}")
  _clusterdetect_look_up(find_file)
endfunction()

if(NOT COMMAND _find_library)
  function(find_library _cd_variable)
    set(_cd_arguments "${ARGV}")
    _clusterdetect_look_up(find_library)
  endfunction()
endif()
function(_find_library _cd_variable)
  set(_cd_arguments "${ARGV}")
  _clusterdetect_look_up(find_library)
endfunction()
