# Without our Find module, find_package() would read the package's own Config file. So we read it
# too, and the targets and variables that it defines are there beside ours.

# Gives the arguments for find_package(), or nothing if no Config file is to be read.
function(_clusterdetect_plan_config_search package result)
  foreach(
    _cd_field
    IN
    ITEMS FOUND REASON CONFIG_DIR TARGETS IS_LEFT
  )
    get_property(_cd_${_cd_field} GLOBAL PROPERTY ClusterDetect__${package}_${_cd_field})
  endforeach()
  string(REGEX REPLACE ";.*" "" _cd_target "${_cd_TARGETS}")
  string(TOLOWER "${package}" _cd_lower)
  set(_cd_named "${${package}_DIR}")
  set(${result} "" PARENT_SCOPE)
  if(TARGET "${_cd_target}" OR _cd_REASON STREQUAL "disabled")
    return() # Not every Config file can be read twice.
  endif()
  set(_cd_search CONFIG QUIET)
  if(
    NOT "$CACHE{ClusterDetect__OWNER_${package}_DIR}" MATCHES "^(ours|leftover)$"
    AND
      (
        EXISTS "${_cd_named}/${package}Config.cmake"
        OR EXISTS "${_cd_named}/${_cd_lower}-config.cmake"
      )
  )
    # The Config file judges the version and the components, and says why it fails.
    set(${result} CONFIG PARENT_SCOPE)
    return()
  elseif(_cd_FOUND AND _cd_CONFIG_DIR)
    list(APPEND _cd_search PATHS "${_cd_CONFIG_DIR}" NO_DEFAULT_PATH)
  elseif(NOT _cd_IS_LEFT AND NOT _cd_REASON MATCHES "^(not-found|runtime-only)$")
    return()
  endif()
  # A directory that holds no Config file is a hint that somebody means to keep.
  if(NOT _cd_named OR "$CACHE{ClusterDetect__OWNER_${package}_DIR}" MATCHES "^(ours|leftover)$")
    _clusterdetect_write(${package} ${package}_DIR ${package}_DIR-NOTFOUND PATH "")
    set(${result} "${_cd_search}" PARENT_SCOPE)
  endif()
endfunction()

# After that find_package(). `stands` is true if the Config file's result is the whole answer,
# because it describes a copy that detection did not choose.
function(_clusterdetect_settle_config_search package stands)
  get_property(_cd_is_found GLOBAL PROPERTY ClusterDetect__${package}_FOUND)
  set(_cd_read "${${package}_DIR}")
  if("$CACHE{ClusterDetect__OWNER_${package}_DIR}" STREQUAL "ours")
    _clusterdetect_set_owner(${package}_DIR ours)
  endif()
  set(${stands} FALSE PARENT_SCOPE)
  if(${package}_FOUND)
    get_property(_cd_prefix GLOBAL PROPERTY ClusterDetect__${package}_PREFIX)
    file(REAL_PATH "${_cd_read}" _cd_read)
    file(REAL_PATH "${_cd_prefix}/" _cd_prefix)
    cmake_path(IS_PREFIX _cd_prefix "${_cd_read}" _cd_is_chosen)
    if(NOT _cd_is_found OR NOT _cd_is_chosen)
      set(${stands} TRUE PARENT_SCOPE)
    endif()
  endif()
endfunction()
