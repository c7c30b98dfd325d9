# What every Find module does, with find_package()'s arguments and the probe's answer.

if(NOT COMMAND find_package_check_version)
  include("${CMAKE_ROOT}/Modules/FindPackageHandleStandardArgs.cmake")
endif()

# find_package()'s arguments as a requirement, such as "Gloo>=0.5:cuda".
function(_clusterdetect_requirement package result)
  set(_cd_text "${package}")
  if(${package}_FIND_VERSION_EXACT)
    string(APPEND _cd_text "==${${package}_FIND_VERSION}")
  elseif(NOT "${${package}_FIND_VERSION}" STREQUAL "")
    string(APPEND _cd_text ">=${${package}_FIND_VERSION}")
  endif()
  if(${package}_FIND_VERSION_RANGE_MAX STREQUAL "INCLUDE")
    string(APPEND _cd_text "<=${${package}_FIND_VERSION_MAX}")
  elseif(${package}_FIND_VERSION_RANGE_MAX STREQUAL "EXCLUDE")
    string(APPEND _cd_text "<${${package}_FIND_VERSION_MAX}")
  endif()
  foreach(_cd_component IN LISTS ${package}_FIND_COMPONENTS)
    if(${package}_FIND_REQUIRED_${_cd_component})
      string(APPEND _cd_text ":${_cd_component}")
    else()
      string(APPEND _cd_text ":${_cd_component}?")
    endif()
  endforeach()
  set(${result} "${_cd_text}" PARENT_SCOPE)
endfunction()

# Runs the probe for one package, unless it has already answered this very question.
function(_clusterdetect_ask_about package requirement)
  # An installed library's needs do not depend on the switches of the project that uses it.
  get_property(_cd_is_included GLOBAL PROPERTY ClusterDetect__REQUIRED SET)
  set(_cd_is_dependency FALSE)
  if(
    NOT _cd_is_included
    OR CMAKE_CURRENT_LIST_FILE MATCHES "(Config|-config)\\.cmake$"
    OR CMAKE_PARENT_LIST_FILE MATCHES "(Config|-config)\\.cmake$"
  )
    set(_cd_is_dependency TRUE)
  endif()
  get_property(_cd_is_off GLOBAL PROPERTY ClusterDetect__DISABLED_BY)
  if(_cd_is_off AND NOT _cd_is_dependency)
    set_property(GLOBAL PROPERTY ClusterDetect__${package}_FAILURE "${_cd_is_off} (disabled)")
    return()
  endif()

  # Once a copy has its targets, a later call may ask about that copy, but not for another.
  get_property(_cd_is_settled GLOBAL PROPERTY ClusterDetect__${package}_IS_SETTLED)
  get_property(_cd_met GLOBAL PROPERTY ClusterDetect__${package}_MET)
  if(_cd_is_settled)
    if(requirement STREQUAL package)
      return()
    endif()
    get_property(_cd_shown GLOBAL PROPERTY ClusterDetect__${package}_WRITTEN)
  endif()
  _clusterdetect_name_question(${package} _cd_question)
  get_property(_cd_is_found GLOBAL PROPERTY ClusterDetect__${package}_FOUND)
  if(_cd_is_found AND _cd_question STREQUAL "${requirement}#1" AND NOT package STREQUAL "MPI")
    get_property(_cd_included_with GLOBAL PROPERTY ClusterDetect__INCLUDED_WITH)
    _clusterdetect_fill_template(_cd_settings)
    if(_cd_settings STREQUAL "${_cd_included_with}")
      set(ClusterDetect__ASKED "$CACHE{ClusterDetect__ASKED};${_cd_question}" CACHE INTERNAL "")
      return()
    endif()
  endif()
  _clusterdetect_gather_settings(${_cd_question})
  set(_cd_more "")
  _clusterdetect_add_record(_cd_more ClusterDetect__PACKAGE ${package})
  _clusterdetect_add_record(_cd_more ClusterDetect__WANTED "${_cd_met};${requirement}")
  _clusterdetect_add_record(_cd_more ClusterDetect__IS_DEPENDENCY ${_cd_is_dependency})
  _clusterdetect_ask_probe(find "${_cd_more}")
endfunction()

# Sets the variables that describe a found package in the scope above the caller's.
macro(_clusterdetect_set_find_results package)
  get_property(_cd_value GLOBAL PROPERTY ClusterDetect__${package}_VERSION)
  set(${package}_VERSION "${_cd_value}" PARENT_SCOPE)
  if(NOT DEFINED CACHE{${package}_LIBRARIES})
    foreach(_cd_field IN ITEMS INCLUDE_DIRS LIBRARIES)
      get_property(_cd_value GLOBAL PROPERTY ClusterDetect__${package}_${_cd_field})
      set(${package}_${_cd_field} "${_cd_value}" PARENT_SCOPE)
    endforeach()
  endif()
endmacro()

# Asks the probe. Sets ClusterDetect__OTHER_MODULE if the project has a module of its own, and
# ClusterDetect__CONFIG_SEARCH to find_package()'s arguments if a Config file is to be read.
function(_clusterdetect_prepare_find package)
  set(_cd_is_busy TRUE)
  _clusterdetect_begin()
  get_property(_cd_our_directories GLOBAL PROPERTY ClusterDetect__MODULES)
  # A module of the project's own knows what else the project expects from it.
  foreach(_cd_directory IN LISTS CMAKE_MODULE_PATH)
    set(_cd_module "${_cd_directory}/Find${package}.cmake")
    if(NOT _cd_directory IN_LIST _cd_our_directories AND EXISTS "${_cd_module}")
      file(REAL_PATH "${_cd_module}" _cd_module)
      file(REAL_PATH "${CMAKE_CURRENT_LIST_FILE}" _cd_ours)
      if(NOT _cd_module STREQUAL _cd_ours)
        set(ClusterDetect__OTHER_MODULE "${_cd_module}" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()

  _clusterdetect_requirement(${package} _cd_requirement)
  _clusterdetect_ask_about(${package} "${_cd_requirement}")
  get_property(_cd_is_found GLOBAL PROPERTY ClusterDetect__${package}_FOUND)
  get_property(_cd_config_dir GLOBAL PROPERTY ClusterDetect__${package}_CONFIG_DIR)
  if(_cd_config_dir OR ${package}_DIR OR NOT _cd_is_found)
    _clusterdetect_load(config_file)
    _clusterdetect_plan_config_search(${package} _cd_search)
    if(_cd_search)
      set(ClusterDetect__CONFIG_SEARCH "${_cd_search}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(_clusterdetect_conclude_find package)
  set(_cd_is_busy TRUE)
  get_property(_cd_replies GLOBAL PROPERTY ClusterDetect__REPLIES)
  if(NOT _cd_replies OR NOT _cd_replies STREQUAL "${ClusterDetect__RESULTS_OF}")
    _clusterdetect_set_results()
  endif()
  if(DEFINED ClusterDetect__CONFIG_SEARCH)
    _clusterdetect_settle_config_search(${package} _cd_config_stands)
    if(_cd_config_stands)
      return()
    endif()
  endif()

  foreach(
    _cd_field
    IN
    ITEMS LIBRARIES FEATURES FAILURE VERSION REASON
  )
    get_property(_cd_${_cd_field} GLOBAL PROPERTY ClusterDetect__${package}_${_cd_field})
  endforeach()
  set(${package}_LIBRARY "")
  if("${_cd_REASON}" STREQUAL "")
    string(REGEX REPLACE ";.*" "" ${package}_LIBRARY "${_cd_LIBRARIES}")
  endif()
  string(TOLOWER "${_cd_FEATURES}" _cd_features)
  foreach(_cd_component IN LISTS ${package}_FIND_COMPONENTS)
    string(TOLOWER "${_cd_component}" _cd_feature)
    set(${package}_${_cd_component}_FOUND FALSE)
    if(_cd_feature IN_LIST _cd_features)
      set(${package}_${_cd_component}_FOUND TRUE)
    endif()
    set(${package}_${_cd_component}_FOUND ${${package}_${_cd_component}_FOUND} PARENT_SCOPE)
  endforeach()
  if("${_cd_VERSION}" STREQUAL "")
    unset(_cd_VERSION)
  endif()
  if(_cd_FAILURE)
    # CMake would rewrap, and so break paths in, lines that are not indented.
    string(REPLACE "\n" "\n " _cd_FAILURE "\n${_cd_FAILURE}")
  endif()
  find_package_handle_standard_args(
    ${package}
    REQUIRED_VARS ${package}_LIBRARY
    VERSION_VAR _cd_VERSION
    HANDLE_VERSION_RANGE
    HANDLE_COMPONENTS
    REASON_FAILURE_MESSAGE "${_cd_FAILURE}"
  )

  string(TOUPPER "${package}" _cd_upper)
  set(${package}_FOUND ${${package}_FOUND} PARENT_SCOPE)
  set(${_cd_upper}_FOUND ${${package}_FOUND} PARENT_SCOPE)
  if(${package}_FOUND)
    _clusterdetect_requirement(${package} _cd_requirement)
    set_property(GLOBAL APPEND PROPERTY ClusterDetect__${package}_MET "${_cd_requirement}")
    set_property(GLOBAL PROPERTY ClusterDetect__${package}_IS_SETTLED TRUE)
    _clusterdetect_define_targets(${package})
    _clusterdetect_set_find_results(${package})
  endif()
endfunction()
