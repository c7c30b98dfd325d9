# The beginning and the end of one configure, for include(ClusterDetect) and `detect run` alike.
# docs/protocol.md describes how these files and the probe work together.
cmake_policy(VERSION 3.21...4.4)

include("${CMAKE_CURRENT_LIST_DIR}/owners.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/request.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/reply.cmake")

set_property(
  GLOBAL
  PROPERTY
    ClusterDetect__SWITCHES
      "USE_DISTRIBUTED;USE_IBVERBS;USE_GLOO_IBVERBS;USE_GLOO;USE_NCCL;USE_MPI;GGML_RPC_RDMA;MSCCLPP_USE_IB;WITH_RDMA"
)

# Defines the functions of a file that most configures never need.
function(_clusterdetect_load name)
  get_property(_cd_is_loaded GLOBAL PROPERTY ClusterDetect__LOADED_${name})
  if(NOT _cd_is_loaded)
    set_property(GLOBAL PROPERTY ClusterDetect__LOADED_${name} TRUE)
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.cmake")
  endif()
endfunction()

# Calls `callback` whenever a variable is read. find_package(<Pkg>) starts by reading
# CMAKE_DISABLE_FIND_PACKAGE_<Pkg>, so this reaches it without redefining the command. Our own code
# sets _cd_is_busy, and callbacks do nothing while that is set.
function(_clusterdetect_watch_once variable callback)
  get_property(_cd_is_watched GLOBAL PROPERTY ClusterDetect__WATCH_${variable}_${callback})
  if(NOT _cd_is_watched)
    set_property(GLOBAL PROPERTY ClusterDetect__WATCH_${variable}_${callback} TRUE)
    variable_watch(${variable} ${callback})
  endif()
endfunction()

function(_clusterdetect_begin)
  get_property(_cd_has_begun GLOBAL PROPERTY ClusterDetect__HISTORY SET)
  if(_cd_has_begun)
    return()
  endif()
  if(NOT DEFINED PROJECT_NAME)
    message(FATAL_ERROR "include(ClusterDetect) must come after project()")
  endif()
  set(_cd_is_busy TRUE)

  set(_cd_history "$CACHE{ClusterDetect__STATE}")
  if(_cd_history STREQUAL "" AND EXISTS "${CMAKE_BINARY_DIR}/CMakeCache.txt")
    _clusterdetect_load(adopt)
    _clusterdetect_adopt(_cd_history)
  elseif(_cd_history STREQUAL "")
    set(_cd_history new)
  elseif(NOT "$CACHE{ClusterDetect__FORMAT}" EQUAL 2)
    message(
      FATAL_ERROR
      "ClusterDetect:\n a later release configured ${CMAKE_BINARY_DIR}; use a fresh build directory"
    )
  endif()
  set_property(GLOBAL PROPERTY ClusterDetect__HISTORY ${_cd_history})
  set_property(GLOBAL PROPERTY ClusterDetect__ASKED_BEFORE "$CACHE{ClusterDetect__ASKED}")
  set(ClusterDetect__FORMAT 2 CACHE INTERNAL "")
  set(ClusterDetect__STATE unfinished CACHE INTERNAL "")
  set(ClusterDetect__ASKED "" CACHE INTERNAL "")
  if(NOT DEFINED CACHE{ClusterDetect__STARTED_IN})
    set(ClusterDetect__STARTED_IN "$ENV{PWD}" CACHE INTERNAL "")
  endif()
  if(ClusterDetect_REFRESH)
    _clusterdetect_load(adopt)
    _clusterdetect_forget()
  endif()

  # What is remembered changes only when a configure succeeds.
  set_property(GLOBAL PROPERTY ClusterDetect__MEMORY "$CACHE{ClusterDetect__MEMORY}")
  string(STRIP "$ENV{USE_DISTRIBUTED}" _cd_distributed)
  if(_cd_distributed STREQUAL "")
    set(_cd_distributed "$CACHE{ClusterDetect__ENV_USE_DISTRIBUTED}")
  endif()
  set_property(GLOBAL PROPERTY ClusterDetect__ENV_USE_DISTRIBUTED "${_cd_distributed}")

  if(ClusterDetect_CATALOG OR DEFINED ENV{ClusterDetect_CATALOG} OR ClusterDetect__ENV_CATALOG)
    _clusterdetect_load(catalog)
    _clusterdetect_read_catalog_setting()
  endif()
  _clusterdetect_read_command_line()
  get_property(_cd_switches GLOBAL PROPERTY ClusterDetect__SWITCHES)
  set(_cd_names $CACHE{ClusterDetect__TRACKED})
  set(ClusterDetect__TRACKED "" CACHE INTERNAL "")
  _clusterdetect_untracked("${_cd_switches}" _cd_new)
  list(APPEND _cd_names ${_cd_new})
  list(REMOVE_DUPLICATES _cd_names)
  _clusterdetect_take_stock("${_cd_names}")
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _clusterdetect_finish 3)
endfunction()

# Runs when the project has had its say. It lets the project's own deferred calls go first.
function(_clusterdetect_finish _cd_patience)
  cmake_language(DEFER GET_CALL_IDS _cd_waiting)
  if(_cd_waiting AND _cd_patience GREATER 0)
    math(EXPR _cd_patience "${_cd_patience} - 1")
    # A deferred call evaluates its arguments only when it runs.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _clusterdetect_finish ${_cd_patience})")
    return()
  endif()
  set(_cd_is_busy TRUE)
  if(COMMAND _clusterdetect_finish_run)
    _clusterdetect_finish_run()
  endif()
  _clusterdetect_note_new_entries()
  foreach(_cd_name IN LISTS ClusterDetect__TRACKED)
    set(ClusterDetect__SHADOW_${_cd_name} "$CACHE{${_cd_name}}" CACHE INTERNAL "")
  endforeach()
  get_property(_cd_has_changes GLOBAL PROPERTY ClusterDetect__EXPLAINED SET)
  get_property(_cd_has_rejections GLOBAL PROPERTY ClusterDetect__REJECTED SET)
  if(_cd_has_changes OR _cd_has_rejections)
    _clusterdetect_load(remarks)
    _clusterdetect_warn_of_rejections()
    _clusterdetect_announce_changes()
  endif()
  foreach(_cd_name IN ITEMS ClusterDetect__MEMORY ClusterDetect__ENV_USE_DISTRIBUTED)
    get_property(_cd_value GLOBAL PROPERTY ${_cd_name})
    set(${_cd_name} "${_cd_value}" CACHE INTERNAL "")
  endforeach()
  set(ClusterDetect__STATE finished CACHE INTERNAL "")
endfunction()
