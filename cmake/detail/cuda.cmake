# Leads CMake's CUDA language, FindCUDAToolkit and FindCUDA to the chosen toolkit. This may run
# inside project(), before the rest of ClusterDetect has started, so it asks the probe by itself.
cmake_policy(VERSION 3.21...4.4)

function(_clusterdetect_ask_about_cuda)
  set(_cd_is_busy TRUE)
  if(NOT COMMAND _clusterdetect_exchange)
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/request.cmake")
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/reply.cmake")
  endif()
  get_property(_cd_probe GLOBAL PROPERTY ClusterDetect__PROBE)
  if(NOT _cd_probe)
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/installed_probe.cmake" OPTIONAL)
  endif()
  if(NOT _cd_probe)
    return()
  endif()
  _clusterdetect_apply_run_options()
  _clusterdetect_fill_template(_cd_settings)
  get_property(_cd_has_torch GLOBAL PROPERTY ClusterDetect__Torch_PREFIX SET)
  set(_cd_more "")
  if(
    _cd_has_torch
    OR CMAKE_CURRENT_LIST_FILE MATCHES "/Caffe2/"
    OR CMAKE_PARENT_LIST_FILE MATCHES "/Caffe2/"
  )
    _clusterdetect_add_record(_cd_more ClusterDetect__WANTED Torch)
  endif()
  set(_cd_owners "")
  set(_cd_file "${CMAKE_BINARY_DIR}/CMakeFiles/ClusterDetect/request-cuda")
  _clusterdetect_write_request("${_cd_file}" "${_cd_more}")
  _clusterdetect_exchange("${_cd_probe}" cuda "${_cd_file}")
endfunction()

# Through the environment, which each of those modules reads after the user's own settings.
function(_clusterdetect_lead_to_cuda root compiler)
  set(ENV{CUDA_PATH} "${root}")
  if("$ENV{CUDACXX}" STREQUAL "")
    set(ENV{CUDACXX} "${compiler}")
  endif()
endfunction()

function(_clusterdetect_name_cuda_library entry library)
  if(NOT ${entry})
    set(${entry} "${library}" CACHE FILEPATH "From ClusterDetect" FORCE)
  endif()
endfunction()
