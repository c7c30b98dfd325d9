# Read by each trial of a configure under `detect run`: see checks.cmake.
cmake_policy(VERSION 3.21...4.4)

function(_clusterdetect_answer_trial)
  file(READ "${ClusterDetect__WORK_DIR}/trial" _cd_text)
  string(REGEX MATCH "^([^\n]*)\n(.*)" _cd_text "${_cd_text}")
  set(_cd_list_file "${CMAKE_MATCH_1}")
  set(_cd_pattern "${CMAKE_MATCH_2}")

  get_directory_property(_cd_targets BUILDSYSTEM_TARGETS)
  set(_cd_includes "")
  foreach(_cd_target IN LISTS _cd_targets)
    get_property(_cd_sources TARGET ${_cd_target} PROPERTY SOURCES)
    foreach(_cd_source IN LISTS _cd_sources)
      if(EXISTS "${_cd_source}")
        file(STRINGS "${_cd_source}" _cd_lines REGEX "^[ \t]*#[ \t]*include[ \t]*[<\"]")
        list(TRANSFORM _cd_lines REPLACE "^[^<\"]*[<\"]([^>\"]*).*" "\\1")
        list(APPEND _cd_includes ${_cd_lines})
      endif()
    endforeach()
  endforeach()
  set(_cd_includes_ours FALSE)
  if(";${_cd_includes}" MATCHES "${_cd_pattern}")
    set(_cd_includes_ours TRUE)
  endif()
  _clusterdetect_describe_targets("${_cd_pattern}" ${_cd_includes_ours} _cd_details)
  if(_cd_details STREQUAL "")
    return()
  endif()

  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../installed_probe.cmake")
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../reply.cmake")
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/reply.cmake")
  _clusterdetect_add_record(_cd_details includes "${_cd_includes}")
  _clusterdetect_add_record(_cd_details list_file "${_cd_list_file}")
  file(WRITE "${ClusterDetect__WORK_DIR}/details" "${_cd_details}")
  get_property(_cd_answerer GLOBAL PROPERTY ClusterDetect__ANSWERER)
  _clusterdetect_exchange(
    "${_cd_answerer}"
    trial
    "${ClusterDetect__WORK_DIR}/request"
    "${ClusterDetect__WORK_DIR}/details"
  )
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/../request.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/targets.cmake")
cmake_language(DEFER CALL _clusterdetect_answer_trial)
