# The functions that the probe's reply calls. A reply holds nothing else.

function(_clusterdetect_say line)
  message(STATUS "${line}")
endfunction()

# Prints a package's lines, unless this configure has already printed the same verdict.
function(_clusterdetect_say_if_new package verdict lines)
  get_property(_cd_said GLOBAL PROPERTY ClusterDetect__${package}_VERDICT)
  if(NOT "${_cd_said}" STREQUAL verdict)
    set_property(GLOBAL PROPERTY ClusterDetect__${package}_VERDICT "${verdict}")
    string(REPLACE "\n" "\n-- " lines "${lines}")
    message(STATUS "${lines}")
  endif()
endfunction()

# `mode` is WARNING or FATAL_ERROR. Nothing is said twice.
function(_clusterdetect_report mode text)
  get_property(_cd_said GLOBAL PROPERTY ClusterDetect__REPORTED)
  string(FIND "${_cd_said}" "${text}" _cd_position)
  if(_cd_position EQUAL -1 OR mode STREQUAL "FATAL_ERROR")
    set_property(GLOBAL APPEND_STRING PROPERTY ClusterDetect__REPORTED "${text}\n")
    # CMake would rewrap, and so break paths in, lines that are not indented.
    string(REPLACE "\n" "\n " text "${text}")
    message(${mode} "ClusterDetect:\n ${text}")
  endif()
endfunction()

# Notes why these entries may differ from those of the last configure.
function(_clusterdetect_explain cause)
  foreach(_cd_name IN LISTS ARGN)
    set_property(GLOBAL PROPERTY ClusterDetect__CAUSE_${_cd_name} "${cause}")
  endforeach()
  set_property(GLOBAL APPEND PROPERTY ClusterDetect__EXPLAINED ${ARGN})
endfunction()

# Makes a cache entry ours. `package` is empty for a switch.
function(
  _clusterdetect_write
  package
  name
  value
  type
  cause
)
  get_property(_cd_previous GLOBAL PROPERTY ClusterDetect__PREVIOUS_${name})
  if(NOT "${_cd_previous}" STREQUAL value AND NOT cause STREQUAL "")
    if(NOT DEFINED _cd_previous)
      set_property(GLOBAL PROPERTY ClusterDetect__PREVIOUS_${name} "$CACHE{${name}}")
    endif()
    set_property(GLOBAL PROPERTY ClusterDetect__CAUSE_${name} "${cause}")
    set_property(GLOBAL APPEND PROPERTY ClusterDetect__EXPLAINED ${name})
  endif()
  set(${name} "${value}" CACHE ${type} "From ClusterDetect" FORCE)
  _clusterdetect_set_owner(${name} ours)
  if(NOT type STREQUAL "BOOL")
    mark_as_advanced(${name})
  endif()
  set_property(GLOBAL APPEND PROPERTY ClusterDetect__${package}_WRITTEN ${name})
endfunction()

# Takes back what this configure has written for a package, except the entries in `_cd_shown`.
# Further arguments are entries whose absence `cause` explains.
function(_clusterdetect_withdraw package cause)
  get_property(_cd_names GLOBAL PROPERTY ClusterDetect__${package}_WRITTEN)
  foreach(_cd_name IN LISTS _cd_names)
    if(
      NOT _cd_name IN_LIST _cd_shown
      AND "$CACHE{${_cd_name}}" STREQUAL "$CACHE{ClusterDetect__SHADOW_${_cd_name}}"
    )
      _clusterdetect_discard(${_cd_name})
    endif()
  endforeach()
  _clusterdetect_explain("${cause}" ${_cd_names} ${ARGN})
endfunction()

# Spells a user's entry as they meant it. It stays theirs.
function(_clusterdetect_correct name value)
  if(DEFINED CACHE{${name}} AND "$CACHE{${name}}" STREQUAL "${${name}}")
    set_property(CACHE ${name} PROPERTY VALUE "${value}")
    set(ClusterDetect__SHADOW_${name} "${value}" CACHE INTERNAL "")
  else()
    _clusterdetect_export(${name} "${value}")
  endif()
endfunction()

# A normal variable for the scope that asked; _clusterdetect_set_exports() sets them.
function(_clusterdetect_export name value)
  set_property(GLOBAL PROPERTY ClusterDetect__EXPORT_${name} "${value}")
  set_property(GLOBAL APPEND PROPERTY ClusterDetect__EXPORTS ${name})
endfunction()

macro(_clusterdetect_set_exports)
  get_property(_cd_names GLOBAL PROPERTY ClusterDetect__EXPORTS)
  foreach(_cd_name IN LISTS _cd_names)
    get_property(_cd_value GLOBAL PROPERTY ClusterDetect__EXPORT_${_cd_name})
    set(${_cd_name} "${_cd_value}" PARENT_SCOPE)
  endforeach()
endmacro()

# What the result variables of the include need to know about a package.
function(
  _clusterdetect_describe
  package
  found
  version
  reason
  features
  runtime_dirs
  failure
  targets
)
  set_property(GLOBAL APPEND PROPERTY ClusterDetect__DESCRIBED ${package})
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_FOUND "${found}")
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_VERSION "${version}")
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_REASON "${reason}")
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_FEATURES "${features}")
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_RUNTIME_DIRS "${runtime_dirs}")
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_FAILURE "${failure}")
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_TARGETS "${targets}")
endfunction()

# What its Find module needs beside that, if the package was found.
function(
  _clusterdetect_describe_install
  package
  prefix
  include_dirs
  libraries
  config_dir
)
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_PREFIX "${prefix}")
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_INCLUDE_DIRS "${include_dirs}")
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_LIBRARIES "${libraries}")
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_CONFIG_DIR "${config_dir}")
endfunction()

function(
  _clusterdetect_describe_target
  name
  location
  definitions
  options
  includes
  libraries
  flags
)
  set_property(GLOBAL PROPERTY ClusterDetect__${name}_LOCATION "${location}")
  set_property(GLOBAL PROPERTY ClusterDetect__${name}_COMPILE_DEFINITIONS "${definitions}")
  set_property(GLOBAL PROPERTY ClusterDetect__${name}_COMPILE_OPTIONS "${options}")
  set_property(GLOBAL PROPERTY ClusterDetect__${name}_INCLUDE_DIRECTORIES "${includes}")
  set_property(GLOBAL PROPERTY ClusterDetect__${name}_LINK_LIBRARIES "${libraries}")
  set_property(GLOBAL PROPERTY ClusterDetect__${name}_LINK_OPTIONS "${flags}")
endfunction()

# The end of the configure warns if the project's own lookup has put `library` into `entry`.
function(_clusterdetect_note_rejection entry library why)
  set_property(GLOBAL APPEND PROPERTY ClusterDetect__REJECTED ${entry})
  set_property(GLOBAL PROPERTY "ClusterDetect__REJECTED_${library}" "${why}")
endfunction()

function(_clusterdetect_depend_on files)
  set_property(DIRECTORY "${CMAKE_SOURCE_DIR}" APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${files}")
endfunction()

# Adds a part to the middle of a file that each configure writes anew.
function(_clusterdetect_extend_file file start part end)
  get_property(_cd_middle GLOBAL PROPERTY "ClusterDetect__FILE_${file}")
  string(FIND "${_cd_middle}" "${part}" _cd_position)
  if(_cd_position EQUAL -1)
    set_property(GLOBAL APPEND_STRING PROPERTY "ClusterDetect__FILE_${file}" "${part}")
    file(WRITE "${file}" "${start}${_cd_middle}${part}${end}")
  endif()
endfunction()

function(_clusterdetect_link_file target link)
  cmake_path(GET link PARENT_PATH _cd_directory)
  file(MAKE_DIRECTORY "${_cd_directory}")
  file(CREATE_LINK "${target}" "${link}" SYMBOLIC)
endfunction()

function(_clusterdetect_skip_mounts mounts)
  set_property(GLOBAL PROPERTY ClusterDetect__SKIPPED_MOUNTS "${mounts}")
endfunction()

function(_clusterdetect_remember memory)
  set_property(GLOBAL PROPERTY ClusterDetect__MEMORY "${memory}")
  set_property(GLOBAL PROPERTY ClusterDetect__OCCASION later)
endfunction()

# FindMPI caches what it learns from a wrapper, and would keep it for the next one.
function(_clusterdetect_refresh_derived package fingerprint library)
  set(_cd_before "$CACHE{ClusterDetect__DERIVED_FROM_${package}}")
  if(NOT _cd_before STREQUAL fingerprint)
    _clusterdetect_load(find_mpi)
    _clusterdetect_forget_derived("${_cd_before}" "${library}")
    set(ClusterDetect__DERIVED_FROM_${package} "${fingerprint}" CACHE INTERNAL "")
  endif()
endfunction()

function(_clusterdetect_leave_to_config_file package)
  set_property(GLOBAL PROPERTY ClusterDetect__${package}_IS_LEFT TRUE)
endfunction()

# Either of `prefix` and `runtime` may be empty.
function(_clusterdetect_prepare_for_config name prefix runtime)
  _clusterdetect_load(config_needs)
  if(prefix)
    _clusterdetect_search_beside(${name} "${prefix}")
  endif()
  if(runtime)
    _clusterdetect_add_runtime(${name} "${runtime}")
  endif()
endfunction()
