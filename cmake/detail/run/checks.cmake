# check_include_file() and its kin build a small project of their own, a trial. We join each trial
# with trial.cmake. The results of those that we answered are ours, and so are checked again in every
# configure.

# try_compile() reads this variable to learn which others it should hand to the trial.
function(_clusterdetect_on_trial _cd_variable _cd_access _cd_names)
  if(_cd_is_busy OR NOT _cd_access MATCHES "READ")
    return()
  endif()
  set(_cd_is_busy TRUE)
  _clusterdetect_claim_check_results()
  # FindMPI tests whether the compiler has an MPI built in, and enable_language() tests the compiler.
  if(
    CMAKE_FIND_PACKAGE_NAME STREQUAL "MPI"
    OR CMAKE_CURRENT_LIST_FILE MATCHES "/CMake(Determine|Test)"
  )
    unset(CMAKE_PROJECT_CMAKE_TRY_COMPILE_INCLUDE PARENT_SCOPE)
    return()
  endif()
  set(_cd_work "${CMAKE_BINARY_DIR}/CMakeFiles/ClusterDetect")
  _clusterdetect_prepare_request("" "")
  get_property(_cd_pattern GLOBAL PROPERTY ClusterDetect__run_NAMES)
  file(REMOVE "${_cd_work}/trial" "${_cd_work}/details")
  file(WRITE "${_cd_work}/trial" "${CMAKE_CURRENT_LIST_FILE}\n${_cd_pattern}")
  get_cmake_property(_cd_cached CACHE_VARIABLES)
  set_property(GLOBAL PROPERTY ClusterDetect__run_NAMES_BEFORE_TRIAL "${_cd_cached}")

  set(
    CMAKE_PROJECT_CMAKE_TRY_COMPILE_INCLUDE
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/trial.cmake"
    PARENT_SCOPE
  )
  set(ClusterDetect__WORK_DIR "${_cd_work}" PARENT_SCOPE)
  list(APPEND _cd_names CMAKE_PROJECT_CMAKE_TRY_COMPILE_INCLUDE ClusterDetect__WORK_DIR)
  list(REMOVE_DUPLICATES _cd_names)
  set(${_cd_variable} "${_cd_names}" PARENT_SCOPE)
endfunction()

function(_clusterdetect_keep_check_results names)
  set(_cd_results "")
  foreach(_cd_name IN LISTS ${names})
    get_property(_cd_type CACHE "${_cd_name}" PROPERTY TYPE)
    get_property(_cd_help CACHE "${_cd_name}" PROPERTY HELPSTRING)
    if(
      _cd_type STREQUAL "INTERNAL"
      AND _cd_help MATCHES "^(Have |Test |Result of (TRY|try)_|CHECK_TYPE_SIZE)"
    )
      list(APPEND _cd_results "${_cd_name}")
    endif()
  endforeach()
  set(${names} "${_cd_results}" PARENT_SCOPE)
endfunction()

# If we answered the last trial, the result that has appeared since then is ours.
function(_clusterdetect_claim_check_results)
  set(_cd_mark "${CMAKE_BINARY_DIR}/CMakeFiles/ClusterDetect/trial-was-answered")
  if(NOT EXISTS "${_cd_mark}")
    return()
  endif()
  file(REMOVE "${_cd_mark}")
  set_property(GLOBAL PROPERTY ClusterDetect__run_WAS_ASKED TRUE)
  get_cmake_property(_cd_names CACHE_VARIABLES)
  get_property(_cd_earlier GLOBAL PROPERTY ClusterDetect__run_NAMES_BEFORE_TRIAL)
  list(REMOVE_ITEM _cd_names ${_cd_earlier})
  _clusterdetect_keep_check_results(_cd_names)
  foreach(_cd_name IN LISTS _cd_names)
    _clusterdetect_set_owner(${_cd_name} ours)
  endforeach()
endfunction()

# Nobody knows which checks concerned our packages if they ran without us, or if the configure
# stopped before we could claim a result. Then all are done again, once.
function(_clusterdetect_reset_checks)
  set(_cd_mark "${CMAKE_BINARY_DIR}/CMakeFiles/ClusterDetect/trial-was-answered")
  if(EXISTS "${_cd_mark}" OR NOT DEFINED CACHE{ClusterDetect__JOINS_TRIALS})
    file(REMOVE "${_cd_mark}")
    get_cmake_property(_cd_names CACHE_VARIABLES)
    list(
      FILTER _cd_names
      EXCLUDE
      REGEX "^(CMAKE_[A-Za-z]+_(ABI_COMPILED|COMPILER_WORKS)$|ClusterDetect_)"
    )
    _clusterdetect_keep_check_results(_cd_names)
    foreach(_cd_name IN LISTS _cd_names)
      unset(${_cd_name} CACHE)
    endforeach()
    set(ClusterDetect__JOINS_TRIALS TRUE CACHE INTERNAL "")
  endif()
endfunction()
