# Provides the probe of a checkout: built for the host into _cd_work, or copied there from
# ClusterDetect_PROBE_CACHE. Sets _cd_probe, and reads its manifest.

cmake_path(SET _cd_detector NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../detector")
set(_cd_probe "${_cd_work}/probe")

# A checkout's path may hold characters that mean something to file(GLOB).
string(REGEX REPLACE "([][*?])" "[\\1]" _cd_pattern "${_cd_detector}")
file(GLOB _cd_files "${_cd_pattern}/core/*/*" "${_cd_pattern}/probe/*")
file(
  GLOB _cd_catalog
  "${_cd_pattern}/../catalog/*/*.package"
  "${_cd_pattern}/../catalog/*/*.profile"
)
set(_cd_key "")
foreach(_cd_file IN LISTS _cd_files _cd_catalog)
  file(MD5 "${_cd_file}" _cd_sum)
  string(APPEND _cd_key "${_cd_sum}")
endforeach()
string(MD5 _cd_key "${_cd_key}${CMAKE_HOST_SYSTEM_PROCESSOR}")

# probe.cmake is written last, so an interrupted build is simply done again.
include("${_cd_work}/probe.cmake" OPTIONAL)
if(NOT _cd_built_key STREQUAL _cd_key OR NOT EXISTS "${_cd_probe}")
  include("${CMAKE_CURRENT_LIST_DIR}/compile_probe.cmake")
  _clusterdetect_provide_probe()
  include("${_cd_work}/probe.cmake")
endif()
