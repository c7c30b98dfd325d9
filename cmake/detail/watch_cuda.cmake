# Waits for the project to ask for CUDA, which costs a project that never does nothing more.
function(_clusterdetect_on_cuda _cd_variable _cd_access _cd_value _cd_file)
  if(_cd_is_busy)
    return()
  endif()
  get_property(_cd_was_asked GLOBAL PROPERTY ClusterDetect__CUDA_WAS_ASKED)
  if(_cd_was_asked OR _cd_value OR _cd_access MATCHES "MODIFIED|REMOVED")
    return()
  endif()
  # Projects also read this variable only to see whether the language is enabled.
  if(
    _cd_variable STREQUAL "CMAKE_CUDA_COMPILER"
    AND NOT _cd_file MATCHES "/CMakeDetermineCUDACompiler\\.cmake$"
    AND NOT _cd_access STREQUAL "UNKNOWN_DEFINED_ACCESS"
  )
    return()
  endif()
  set_property(GLOBAL PROPERTY ClusterDetect__CUDA_WAS_ASKED TRUE)
  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cuda.cmake")
  _clusterdetect_ask_about_cuda()
endfunction()

variable_watch(CMAKE_CUDA_COMPILER _clusterdetect_on_cuda)
variable_watch(CMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit _clusterdetect_on_cuda)
variable_watch(CMAKE_DISABLE_FIND_PACKAGE_CUDA _clusterdetect_on_cuda)
