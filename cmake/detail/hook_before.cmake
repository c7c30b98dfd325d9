# Stands in CMAKE_PROJECT_INCLUDE_BEFORE for `detect run`, and for whatever the user had there.
foreach(_clusterdetect_users_file IN LISTS ClusterDetect__INCLUDE_BEFORE)
  include("${_clusterdetect_users_file}")
endforeach()
unset(_clusterdetect_users_file)

include("${CMAKE_CURRENT_LIST_DIR}/hook_project.cmake")
