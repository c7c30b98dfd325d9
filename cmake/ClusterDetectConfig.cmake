# find_package(ClusterDetect) only makes include(ClusterDetect) resolve.
list(FIND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}" _clusterdetect_position)
if(_clusterdetect_position EQUAL -1)
  list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
endif()
unset(_clusterdetect_position)
