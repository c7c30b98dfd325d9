# `detect run` exports this file as CMAKE_TOOLCHAIN_FILE, which is the only way to reach a cmake that
# is called by its path. It passes for the project's own toolchain file, if there is one, and gives
# the slot back at the end of project().
get_property(_clusterdetect_is_trial GLOBAL PROPERTY IN_TRY_COMPILE)
if(NOT _clusterdetect_is_trial AND NOT COMMAND _clusterdetect_leave_toolchain_slot)
  include("${CMAKE_CURRENT_LIST_DIR}/toolchain_slot.cmake")
  include("${CMAKE_CURRENT_LIST_DIR}/../hook_cache.cmake")
  _clusterdetect_find_own_toolchain()
endif()
unset(_clusterdetect_is_trial)

# In the environment, so that the trials which test the compiler see it too.
if(NOT "$ENV{CLUSTERDETECT_OWN_TOOLCHAIN}" STREQUAL "")
  include("$ENV{CLUSTERDETECT_OWN_TOOLCHAIN}")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/../hook_project.cmake")
