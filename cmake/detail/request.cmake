# Our half of the protocol: writes a request, runs the program that answers, and applies its reply.

# Sets the global properties PROBE, TEMPLATE, INPUTS, ENTRIES, PACKAGES and DERIVED_ENTRIES.
function(_clusterdetect_load_probe)
  get_property(_cd_is_loaded GLOBAL PROPERTY ClusterDetect__PROBE SET)
  if(_cd_is_loaded)
    return()
  endif()
  set(_cd_work "${CMAKE_BINARY_DIR}/CMakeFiles/ClusterDetect")
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/installed_probe.cmake" OPTIONAL)
  if(NOT DEFINED _cd_probe)
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/build_probe.cmake")
  endif()
  set_property(GLOBAL PROPERTY ClusterDetect__PROBE "${_cd_probe}")
  get_property(_cd_catalog GLOBAL PROPERTY ClusterDetect__CATALOG)
  if(_cd_catalog)
    _clusterdetect_extend_manifest("${_cd_probe}" "${_cd_catalog}")
  endif()
  get_property(_cd_inputs GLOBAL PROPERTY ClusterDetect__INPUTS)
  _clusterdetect_untracked("${_cd_inputs}" _cd_names)
  _clusterdetect_take_stock("${_cd_names}")
endfunction()

# Appends one NAME=VALUE record to the variable that the first argument names.
function(_clusterdetect_add_record _cd_record_list _cd_record_name _cd_record_value)
  string(ASCII 30 _cd_end)
  set(_cd_record "${_cd_record_name}=${_cd_record_value}${_cd_end}")
  set(${_cd_record_list} "${${_cd_record_list}}${_cd_record}" PARENT_SCOPE)
endfunction()

# Notes, in the caller's scope, the switches as they are now, or puts back those that were noted.
# What the project does with them after the first question is no reason to act.
macro(_clusterdetect_freeze_switches is_first)
  get_property(_cd_switches GLOBAL PROPERTY ClusterDetect__SWITCHES)
  if(${is_first})
    foreach(_cd_name IN LISTS _cd_switches)
      set_property(GLOBAL PROPERTY ClusterDetect__FROZEN_${_cd_name} "${${_cd_name}}")
    endforeach()
  else()
    foreach(_cd_name IN LISTS _cd_switches)
      get_property(_cd_value GLOBAL PROPERTY ClusterDetect__FROZEN_${_cd_name})
      set(${_cd_name} "${_cd_value}")
    endforeach()
  endif()
endmacro()

function(_clusterdetect_fill_template _cd_result)
  get_directory_property(_cd_definitions COMPILE_DEFINITIONS)
  get_directory_property(_cd_options COMPILE_OPTIONS)
  get_directory_property(_cd_link_options LINK_OPTIONS)
  set(ClusterDetect__DIRECTORY_FLAGS "${_cd_definitions};${_cd_options};${_cd_link_options}")
  get_property(_cd_template GLOBAL PROPERTY ClusterDetect__TEMPLATE)
  string(CONFIGURE "${_cd_template}" _cd_records @ONLY)
  set(${_cd_result} "${_cd_records}" PARENT_SCOPE)
endfunction()

# Sets _cd_settings to the records of the project's settings as this question is to see them, and
# _cd_owners to the records that say whose they are. An empty question sees all of the project's.
function(_clusterdetect_gather_settings _cd_question)
  set(_cd_is_busy TRUE)
  _clusterdetect_load_probe()
  if(NOT "$CACHE{ClusterDetect__ASKED}" STREQUAL "")
    _clusterdetect_note_new_entries()
  endif()
  if(_cd_question AND NOT _cd_question IN_LIST ClusterDetect__ASKED)
    set(ClusterDetect__ASKED "$CACHE{ClusterDetect__ASKED};${_cd_question}" CACHE INTERNAL "")
  endif()
  _clusterdetect_hide("${_cd_question}" "$CACHE{ClusterDetect__TRACKED}")
  if(_cd_question MATCHES "^(start|include)$")
    _clusterdetect_freeze_switches(TRUE)
  else()
    _clusterdetect_freeze_switches(FALSE)
    # By now a normal variable of such a name is what the project's own module left.
    get_property(_cd_entries GLOBAL PROPERTY ClusterDetect__ENTRIES)
    list(REMOVE_ITEM _cd_entries ${_cd_users} "")
    list(APPEND _cd_projects ${_cd_entries})
  endif()
  _clusterdetect_apply_run_options()

  _clusterdetect_fill_template(_cd_settings)
  string(ASCII 30 _cd_end)
  set(
    _cd_owners
    "ClusterDetect__PROJECTS=${_cd_projects}${_cd_end}ClusterDetect__INHERITED=${_cd_inherited}${_cd_end}"
  )
  set(_cd_settings "${_cd_settings}" PARENT_SCOPE)
  set(_cd_hid_projects "${_cd_hid_projects}" PARENT_SCOPE)
  set(_cd_owners "${_cd_owners}" PARENT_SCOPE)
endfunction()

# Adds the --require, --with and --profile of the last `detect run` in the caller's scope.
macro(_clusterdetect_apply_run_options)
  if(DEFINED CACHE{ClusterDetect__RUN_PROFILE})
    foreach(_cd_name IN ITEMS REQUIRE PACKAGES)
      if(NOT "${ClusterDetect__RUN_${_cd_name}}" STREQUAL "")
        string(APPEND ClusterDetect_${_cd_name} ";${ClusterDetect__RUN_${_cd_name}}")
      endif()
    endforeach()
    if(NOT ClusterDetect__RUN_PROFILE STREQUAL "")
      set(ClusterDetect_PROFILE "${ClusterDetect__RUN_PROFILE}")
    endif()
  endif()
endmacro()

# Writes the caller's _cd_settings and _cd_owners, what is remembered, and `_cd_more` records.
function(_clusterdetect_write_request _cd_file _cd_more)
  string(ASCII 30 _cd_end)
  foreach(
    _cd_name
    IN
    ITEMS
      ClusterDetect__MEMORY
      ClusterDetect__ENV_USE_DISTRIBUTED
      ClusterDetect__OCCASION
      ClusterDetect__TYPED
      ClusterDetect__CATALOG
      ClusterDetect__SKIPPED_MOUNTS
  )
    get_property(_cd_value GLOBAL PROPERTY ${_cd_name})
    string(APPEND _cd_more "${_cd_name}=${_cd_value}${_cd_end}")
  endforeach()
  # Overwriting a file makes ext4 flush it.
  file(REMOVE "${_cd_file}")
  file(WRITE "${_cd_file}" "${_cd_settings}${_cd_owners}${_cd_more}")
endfunction()

# Runs a command line, and then the calls that it prints.
function(_clusterdetect_exchange _cd_program _cd_question)
  set(_cd_is_busy TRUE)
  execute_process(
    COMMAND "${_cd_program}" ${_cd_question} ${ARGN}
    OUTPUT_VARIABLE _cd_reply
    ERROR_VARIABLE _cd_error
    RESULT_VARIABLE _cd_status
  )
  if(NOT _cd_status EQUAL 0)
    # A vendored probe is then built again.
    file(REMOVE "${CMAKE_BINARY_DIR}/CMakeFiles/ClusterDetect/probe.cmake")
    message(FATAL_ERROR "ClusterDetect: ${_cd_program} failed (${_cd_status})\n ${_cd_error}")
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY ClusterDetect__REPLIES .)
  cmake_language(EVAL CODE "${_cd_reply}")
endfunction()

# Puts a question to the probe, after _clusterdetect_gather_settings().
function(_clusterdetect_ask_probe _cd_question _cd_more)
  # `detect --build-dir` reads this file, and must not take our own entries for pins.
  set(_cd_file "${CMAKE_BINARY_DIR}/CMakeFiles/ClusterDetect/request")
  if(_cd_shown)
    string(APPEND _cd_file -settled)
  endif()
  _clusterdetect_write_request("${_cd_file}" "${_cd_more}")
  get_property(_cd_probe GLOBAL PROPERTY ClusterDetect__PROBE)
  _clusterdetect_exchange("${_cd_probe}" ${_cd_question} "${_cd_file}")
endfunction()
