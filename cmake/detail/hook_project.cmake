# Arranges for Inject.cmake to run at the very end of the top project() call, when the compiler is
# known and the user's own project include has run. `detect run` has CMake read this file before
# project(), or from the toolchain file.
#
# project() ends by looking up CMAKE_PROJECT_INCLUDE and then CMAKE_PROJECT_<name>_INCLUDE.
# Watching those look-ups takes neither variable from the user.
get_property(_clusterdetect_is_trial GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT _clusterdetect_is_trial AND NOT COMMAND _clusterdetect_inject)
  # What `detect run` set for make would become part of the compiler's known search path, and be
  # missing at the next `ninja`.
  foreach(_clusterdetect_name $ENV{CLUSTERDETECT_CHANGED})
    string(
      REPLACE
      "$ENV{CLUSTERDETECT_NEW_${_clusterdetect_name}}"
      "$ENV{CLUSTERDETECT_OLD_${_clusterdetect_name}}"
      _clusterdetect_rest
      "$ENV{${_clusterdetect_name}}"
    )
    set(ENV{${_clusterdetect_name}} "${_clusterdetect_rest}")
    if(_clusterdetect_rest STREQUAL "")
      unset(ENV{${_clusterdetect_name}})
    endif()
  endforeach()
  unset(_clusterdetect_rest)
  unset(_clusterdetect_name)

  function(_clusterdetect_await_project)
    get_property(_cd_is_awaited GLOBAL PROPERTY ClusterDetect__AWAITED)
    if(NOT _cd_is_awaited AND DEFINED PROJECT_NAME)
      set_property(GLOBAL PROPERTY ClusterDetect__AWAITED TRUE)
      set_property(
        GLOBAL
        PROPERTY ClusterDetect__INJECT "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../Inject.cmake"
      )
      variable_watch(CMAKE_PROJECT_${PROJECT_NAME}_INCLUDE _clusterdetect_inject)
    endif()
  endfunction()

  # A macro, so that the results land in the project's scope.
  macro(_clusterdetect_inject)
    get_property(_clusterdetect_file GLOBAL PROPERTY ClusterDetect__INJECT)
    if(_clusterdetect_file)
      set_property(GLOBAL PROPERTY ClusterDetect__INJECT "")
      include("${_clusterdetect_file}")
    endif()
    unset(_clusterdetect_file)
  endmacro()

  include("${CMAKE_CURRENT_LIST_DIR}/watch_cuda.cmake")
  variable_watch(CMAKE_PROJECT_INCLUDE _clusterdetect_await_project)
endif()
unset(_clusterdetect_is_trial)
