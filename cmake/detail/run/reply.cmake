# The functions that the answerer's reply calls, beside those of ../reply.cmake.

function(_clusterdetect_set subject field value)
  set_property(GLOBAL PROPERTY ClusterDetect__${subject}_${field} "${value}")
endfunction()

function(_clusterdetect_answer value origin)
  set_property(GLOBAL PROPERTY ClusterDetect__run_ANSWER "${value}")
  set_property(GLOBAL PROPERTY ClusterDetect__run_ORIGIN "${origin}")
endfunction()

# Saves a result that the lookup has only thanks to the environment, for a configure in another
# shell. `record` is the answerer's to read, and empty if there is no such result.
function(_clusterdetect_keep name record)
  if(record STREQUAL "")
    unset(ClusterDetect__KEPT_${name} CACHE)
  else()
    set(ClusterDetect__KEPT_${name} "${record}" CACHE INTERNAL "")
  endif()
endfunction()

# From now on, a lookup that names the directory `ours` also tries `own`, which it replaced.
function(_clusterdetect_keep_directory ours own)
  get_property(_cd_is_known GLOBAL PROPERTY "ClusterDetect__run_REPLACED_BY_${ours}" SET)
  if(NOT _cd_is_known)
    set_property(GLOBAL APPEND PROPERTY ClusterDetect__run_REPLACEMENTS "${ours}")
    set_property(GLOBAL PROPERTY "ClusterDetect__run_REPLACED_BY_${ours}" "${own}")
    string(REGEX REPLACE "[][^$.*+?|()\\]" "\\\\\\0" _cd_pattern "${ours}")
    set_property(GLOBAL APPEND_STRING PROPERTY ClusterDetect__run_NAME_STARTS "|${_cd_pattern}")
  endif()
endfunction()

# `views` is a quoted argument.
function(_clusterdetect_mend_installs views)
  install(CODE "set(ClusterDetect__VIEWS ${views})" ALL_COMPONENTS)
  install(SCRIPT "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/installed_files.cmake" ALL_COMPONENTS)
endfunction()

# USE_MPI and its kin mean what the project says, so no later request has them.
function(_clusterdetect_leave_switches)
  get_property(_cd_switches GLOBAL PROPERTY ClusterDetect__SWITCHES)
  foreach(_cd_name IN LISTS _cd_switches)
    set_property(GLOBAL PROPERTY ClusterDetect__FROZEN_${_cd_name} "")
  endforeach()
endfunction()

# Changes an earlier answer, if the entry still has it.
function(_clusterdetect_revise name old new)
  if("$CACHE{${name}}" STREQUAL old AND "$CACHE{ClusterDetect__OWNER_${name}}" STREQUAL "ours")
    if(new STREQUAL "")
      set(new ${name}-NOTFOUND)
    endif()
    set_property(CACHE ${name} PROPERTY VALUE "${new}")
    set(ClusterDetect__SHADOW_${name} "${new}" CACHE INTERNAL "")
    set_property(GLOBAL PROPERTY ClusterDetect__ANSWER_FOR_${name} "${new}")
  endif()
endfunction()

# Entries into which the project has copied an answer must not outlive it.
function(_clusterdetect_claim_copies answer)
  get_cmake_property(_cd_names CACHE_VARIABLES)
  get_property(_cd_earlier GLOBAL PROPERTY ClusterDetect__run_NAMES_AT_START)
  list(REMOVE_ITEM _cd_names ${_cd_earlier})
  foreach(_cd_name IN LISTS _cd_names)
    if(answer IN_LIST "${_cd_name}")
      get_property(_cd_type CACHE "${_cd_name}" PROPERTY TYPE)
      if(NOT _cd_type MATCHES "^(INTERNAL|STATIC)$" AND NOT _cd_name MATCHES "^MPI_")
        _clusterdetect_set_owner(${_cd_name} ours)
      endif()
    endif()
  endforeach()
endfunction()

function(_clusterdetect_write_default name value type)
  if(NOT DEFINED CACHE{${name}})
    _clusterdetect_write("" ${name} "${value}" ${type} "")
  endif()
endfunction()

function(_clusterdetect_prepend_path variable directory)
  if("$ENV{${variable}}" STREQUAL "")
    set(ENV{${variable}} "${directory}")
  else()
    set(ENV{${variable}} "${directory}:$ENV{${variable}}")
  endif()
endfunction()

# Leads the find_package() that is starting to a Config file. CMake tries the directories on PATH
# after all of the project's hints and before the system's prefixes, which is just the place for it.
function(_clusterdetect_offer_config name directory)
  set(_cd_owner "$CACHE{ClusterDetect__OWNER_${name}_DIR}")
  set(_cd_present "${${name}_DIR}")
  if(_cd_present AND NOT (_cd_owner MATCHES "#" AND _cd_present MATCHES "^/usr/(lib|share)"))
    return()
  endif()
  # Only PATHS come later than that, so we look at them ourselves.
  set(_cd_code "")
  if(EXISTS "${_cd_list_file}")
    file(READ "${_cd_list_file}" _cd_code)
  endif()
  if(_cd_code MATCHES "[(][ \t\n]*${name}[ \t\n][^)]*PATHS([^)]*)")
    string(CONFIGURE "${CMAKE_MATCH_1}" _cd_paths)
    separate_arguments(_cd_paths UNIX_COMMAND "${_cd_paths}")
    list(FILTER _cd_paths EXCLUDE REGEX "^/(usr(/local)?)?/?$")
    string(TOLOWER ${name} _cd_lower)
    foreach(_cd_path IN LISTS _cd_paths)
      cmake_path(ABSOLUTE_PATH _cd_path)
      set(_cd_places "${_cd_path}" "${_cd_path}/*" "${_cd_path}/*/*" "${_cd_path}/*/cmake/*")
      list(TRANSFORM _cd_places APPEND "/${name}Config.cmake" OUTPUT_VARIABLE _cd_patterns)
      list(TRANSFORM _cd_places APPEND "/${_cd_lower}-config.cmake")
      file(GLOB _cd_configs ${_cd_patterns} ${_cd_places})
      if(_cd_configs)
        return()
      endif()
    endforeach()
  endif()
  _clusterdetect_prepend_path(PATH "${directory}")
  _clusterdetect_write("" ${name}_DIR ${name}_DIR-NOTFOUND PATH "")
  set_property(GLOBAL APPEND PROPERTY ClusterDetect__run_OFFERED ${name}_DIR)
  set_property(GLOBAL PROPERTY ClusterDetect__run_OFFERED_${name}_DIR "${directory}")
endfunction()

# At the end: a Config file that the project's own hint found instead is the project's to keep.
function(_clusterdetect_release_config_dirs)
  get_property(_cd_names GLOBAL PROPERTY ClusterDetect__run_OFFERED)
  foreach(_cd_name IN LISTS _cd_names)
    get_property(_cd_offered GLOBAL PROPERTY ClusterDetect__run_OFFERED_${_cd_name})
    if(${_cd_name} AND NOT "$CACHE{${_cd_name}}" STREQUAL _cd_offered)
      _clusterdetect_set_owner(${_cd_name} "project$CACHE{ClusterDetect__ASKED}")
    else()
      _clusterdetect_set_owner(${_cd_name} ours)
    endif()
  endforeach()
endfunction()

# When this directory ends, gives the package's imported targets a view for their include directory.
function(_clusterdetect_narrow_include_dir name directory view)
  set_property(DIRECTORY APPEND PROPERTY _ClusterDetect_NARROWED "${name};${directory};${view}")
  cmake_language(DEFER CALL _clusterdetect_narrow_include_dirs)
endfunction()

function(_clusterdetect_narrow_include_dirs)
  get_directory_property(_cd_work _ClusterDetect_NARROWED)
  get_directory_property(_cd_targets IMPORTED_TARGETS)
  while(_cd_work)
    list(POP_FRONT _cd_work _cd_name _cd_directory _cd_view)
    string(TOLOWER "${_cd_name}" _cd_name)
    foreach(_cd_target IN LISTS _cd_targets)
      string(TOLOWER "${_cd_target}" _cd_lower)
      get_property(_cd_includes TARGET ${_cd_target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
      if(
        _cd_lower MATCHES "^${_cd_name}(::|_|$)"
        AND NOT _cd_lower MATCHES "fortran"
        AND _cd_directory IN_LIST _cd_includes
      )
        list(REMOVE_ITEM _cd_includes "${_cd_directory}")
        set_property(
          TARGET ${_cd_target}
          PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${_cd_view}" ${_cd_includes}
        )
      endif()
    endforeach()
  endwhile()
endfunction()

function(_clusterdetect_set_target_property target property value)
  set_property(TARGET ${target} PROPERTY ${property} "${value}")
endfunction()

# Makes an imported target name the library that has replaced an earlier answer.
function(_clusterdetect_replace_library target old new)
  get_property(_cd_locations TARGET ${target} PROPERTY IMPORTED_CONFIGURATIONS)
  list(TRANSFORM _cd_locations TOUPPER)
  list(TRANSFORM _cd_locations PREPEND IMPORTED_LOCATION_)
  foreach(_cd_property IN ITEMS INTERFACE_LINK_LIBRARIES IMPORTED_LOCATION ${_cd_locations})
    get_property(_cd_before TARGET ${target} PROPERTY ${_cd_property})
    string(REPLACE "${old}" "${new}" _cd_after "${_cd_before}")
    if(NOT _cd_after STREQUAL "${_cd_before}")
      set_property(TARGET ${target} PROPERTY ${_cd_property} "${_cd_after}")
    endif()
  endforeach()
endfunction()

# `kind` is SYSTEM or empty.
function(_clusterdetect_put_first target directory kind)
  target_include_directories(${target} ${kind} BEFORE PRIVATE "${directory}")
endfunction()

function(_clusterdetect_add_compile_option target option)
  set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS "${option}")
endfunction()

function(_clusterdetect_add_link_options target options)
  target_link_options(${target} BEFORE PRIVATE ${options})
endfunction()

# Tells the configure that started this trial that we answered it.
function(_clusterdetect_mark_trial)
  file(TOUCH "${ClusterDetect__WORK_DIR}/trial-was-answered")
endfunction()
