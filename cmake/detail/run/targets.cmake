# Describes the project's targets to the answerer.

# Appends a target's records to the global property ClusterDetect__run_TARGETS.
function(_clusterdetect_describe_one_target _cd_target)
  string(ASCII 30 _cd_end)
  set(_cd_records "")
  foreach(
    _cd_property
    IN
    ITEMS
      TYPE
      IMPORTED
      SOURCE_DIR
      BINARY_DIR
      OUTPUT_NAME
      LINK_LIBRARIES
      INTERFACE_LINK_LIBRARIES
      INCLUDE_DIRECTORIES
      INTERFACE_INCLUDE_DIRECTORIES
      INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
      LINK_DIRECTORIES
      INTERFACE_LINK_DIRECTORIES
      BUILD_RPATH
      INSTALL_RPATH
  )
    get_property(_cd_${_cd_property} TARGET ${_cd_target} PROPERTY ${_cd_property})
    string(APPEND _cd_records "${_cd_target} ${_cd_property}=${_cd_${_cd_property}}${_cd_end}")
  endforeach()
  foreach(_cd_property IN ITEMS LINK_OPTIONS COMPILE_OPTIONS)
    get_property(_cd_own TARGET ${_cd_target} PROPERTY ${_cd_property})
    get_property(_cd_passed_on TARGET ${_cd_target} PROPERTY INTERFACE_${_cd_property})
    string(APPEND _cd_records "${_cd_target} ${_cd_property}=${_cd_own};${_cd_passed_on}${_cd_end}")
  endforeach()

  if(_cd_IMPORTED)
    get_property(_cd_files TARGET ${_cd_target} PROPERTY IMPORTED_LOCATION)
    get_property(_cd_name TARGET ${_cd_target} PROPERTY IMPORTED_LIBNAME)
    list(APPEND _cd_files ${_cd_name})
    get_property(_cd_configurations TARGET ${_cd_target} PROPERTY IMPORTED_CONFIGURATIONS)
    foreach(_cd_configuration IN LISTS _cd_configurations)
      string(TOUPPER ${_cd_configuration} _cd_configuration)
      get_property(_cd_file TARGET ${_cd_target} PROPERTY IMPORTED_LOCATION_${_cd_configuration})
      list(APPEND _cd_files "${_cd_file}")
    endforeach()
    string(APPEND _cd_records "${_cd_target} LOCATION=${_cd_files}${_cd_end}")
  elseif(_cd_TYPE STREQUAL "UTILITY")
    get_property(_cd_is_external TARGET ${_cd_target} PROPERTY _EP_SOURCE_DIR SET)
    if(_cd_is_external)
      string(APPEND _cd_records "${_cd_target} TYPE=EXTERNAL_PROJECT${_cd_end}")
    endif()
  else()
    get_property(_cd_skips_rpath TARGET ${_cd_target} PROPERTY SKIP_BUILD_RPATH)
    if(_cd_skips_rpath OR _cd_SKIP_RPATH)
      string(APPEND _cd_records "${_cd_target} SKIPS_RPATH=TRUE${_cd_end}")
    endif()
    get_property(_cd_flags TARGET ${_cd_target} PROPERTY COMPILE_FLAGS)
    string(
      APPEND _cd_records
      "${_cd_target} COMPILER_FLAGS=${_cd_compiler_flags} ${_cd_flags}${_cd_end}"
    )
    get_property(_cd_flags TARGET ${_cd_target} PROPERTY LINK_FLAGS)
    string(
      APPEND _cd_records
      "${_cd_target} LINKER_FLAGS=${_cd_flags_of_${_cd_TYPE}} ${_cd_flags}${_cd_end}"
    )
  endif()
  set_property(GLOBAL APPEND_STRING PROPERTY ClusterDetect__run_TARGETS "${_cd_records}")
endfunction()

# All that these targets name on a link line, after a semicolon.
function(_clusterdetect_link_items _cd_targets result)
  set(_cd_items "")
  foreach(_cd_target IN LISTS _cd_targets)
    if(TARGET ${_cd_target})
      foreach(
        _cd_property
        IN
        ITEMS
          LINK_LIBRARIES
          INTERFACE_LINK_LIBRARIES
          LINK_OPTIONS
          INTERFACE_LINK_OPTIONS
          LINK_FLAGS
          IMPORTED_LOCATION
          IMPORTED_LIBNAME
      )
        get_property(_cd_value TARGET ${_cd_target} PROPERTY ${_cd_property})
        string(APPEND _cd_items ";${_cd_value}")
      endforeach()
    endif()
  endforeach()
  set(${result} "${_cd_items}" PARENT_SCOPE)
endfunction()

# An imported target can be seen only from its own directory, so it is described when that ends.
function(_clusterdetect_note_imported_targets_later)
  get_directory_property(_cd_is_planned _ClusterDetect_IS_NOTED)
  if(NOT _cd_is_planned AND NOT CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_BINARY_DIR)
    set_property(DIRECTORY PROPERTY _ClusterDetect_IS_NOTED TRUE)
    cmake_language(DEFER CALL _clusterdetect_note_imported_targets)
  endif()
endfunction()

function(_clusterdetect_note_imported_targets)
  get_directory_property(_cd_targets IMPORTED_TARGETS)
  get_directory_property(_cd_has_asked _ClusterDetect_HAS_ASKED)
  get_property(_cd_pattern GLOBAL PROPERTY ClusterDetect__run_NAMES)
  _clusterdetect_link_items("${_cd_targets}" _cd_items)
  if(_cd_has_asked OR _cd_items MATCHES "${_cd_pattern}")
    set_property(GLOBAL PROPERTY ClusterDetect__run_HAS_IMPORTED TRUE)
    foreach(_cd_target IN LISTS _cd_targets)
      _clusterdetect_describe_one_target(${_cd_target})
    endforeach()
  endif()
endfunction()

# The flags that a directory gives to all its targets, as variables in the caller's scope.
macro(_clusterdetect_read_directory_flags _cd_directory)
  get_directory_property(_cd_SKIP_RPATH DIRECTORY "${${_cd_directory}}" DEFINITION CMAKE_SKIP_RPATH)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" _cd_build_type)
  foreach(
    _cd_name
    IN
    ITEMS
      C_FLAGS
      CXX_FLAGS
      CUDA_FLAGS
      C_STANDARD_LIBRARIES
      CXX_STANDARD_LIBRARIES
      EXE_LINKER_FLAGS
      SHARED_LINKER_FLAGS
      MODULE_LINKER_FLAGS
  )
    get_directory_property(
      _cd_${_cd_name}
      DIRECTORY "${${_cd_directory}}"
      DEFINITION CMAKE_${_cd_name}
    )
    get_directory_property(
      _cd_more
      DIRECTORY "${${_cd_directory}}"
      DEFINITION CMAKE_${_cd_name}_${_cd_build_type}
    )
    string(APPEND _cd_${_cd_name} " ${_cd_more}")
  endforeach()
  set(_cd_compiler_flags "${_cd_C_FLAGS} ${_cd_CXX_FLAGS} ${_cd_CUDA_FLAGS}")
  set(_cd_always "${_cd_compiler_flags} ${_cd_C_STANDARD_LIBRARIES} ${_cd_CXX_STANDARD_LIBRARIES}")
  set(_cd_flags_of_EXECUTABLE "${_cd_always} ${_cd_EXE_LINKER_FLAGS}")
  set(_cd_flags_of_SHARED_LIBRARY "${_cd_always} ${_cd_SHARED_LINKER_FLAGS}")
  set(_cd_flags_of_MODULE_LIBRARY "${_cd_always} ${_cd_MODULE_LINKER_FLAGS}")
endmacro()

# Gives the records of all targets, or nothing if none links a name that matches `_cd_pattern` and
# `_cd_is_wanted` is false.
function(_clusterdetect_describe_targets _cd_pattern _cd_is_wanted result)
  get_property(_cd_has_imported GLOBAL PROPERTY ClusterDetect__run_HAS_IMPORTED)
  set(_cd_directories "")
  set(_cd_all "")
  set(_cd_waiting "${CMAKE_SOURCE_DIR}")
  while(NOT _cd_waiting STREQUAL "")
    list(POP_BACK _cd_waiting _cd_directory)
    get_directory_property(_cd_below DIRECTORY "${_cd_directory}" SUBDIRECTORIES)
    get_directory_property(_cd_built DIRECTORY "${_cd_directory}" BUILDSYSTEM_TARGETS)
    get_directory_property(_cd_imported DIRECTORY "${_cd_directory}" IMPORTED_TARGETS)
    list(APPEND _cd_waiting ${_cd_below})
    list(APPEND _cd_directories "${_cd_directory}")
    list(APPEND _cd_all ${_cd_built} ${_cd_imported})
    _clusterdetect_link_items("${_cd_built};${_cd_imported}" _cd_items)
    set_property(GLOBAL APPEND_STRING PROPERTY ClusterDetect__run_LINKED "${_cd_items}")
    if(NOT _cd_is_wanted AND _cd_built)
      _clusterdetect_read_directory_flags(_cd_directory)
      if(
        "${_cd_items} ${_cd_flags_of_EXECUTABLE} ${_cd_SHARED_LINKER_FLAGS}"
          MATCHES
          "${_cd_pattern}"
      )
        set(_cd_is_wanted TRUE)
      endif()
    endif()
  endwhile()
  set(${result} "" PARENT_SCOPE)
  if(NOT _cd_is_wanted AND NOT _cd_has_imported)
    return()
  endif()

  set(_cd_in_reach "")
  foreach(_cd_directory IN LISTS _cd_directories)
    get_directory_property(_cd_built DIRECTORY "${_cd_directory}" BUILDSYSTEM_TARGETS)
    get_directory_property(_cd_imported DIRECTORY "${_cd_directory}" IMPORTED_TARGETS)
    _clusterdetect_read_directory_flags(_cd_directory)
    foreach(_cd_target IN LISTS _cd_built _cd_imported)
      if(TARGET ${_cd_target})
        _clusterdetect_describe_one_target(${_cd_target})
        _clusterdetect_add_record(_cd_in_reach "${_cd_target} IS_IN_REACH" TRUE)
      endif()
    endforeach()
  endforeach()
  get_property(_cd_records GLOBAL PROPERTY ClusterDetect__run_TARGETS)
  list(REMOVE_DUPLICATES _cd_all)
  _clusterdetect_add_record(_cd_records targets "${_cd_all}")
  _clusterdetect_describe_aliases("${_cd_all}" _cd_aliases)
  set(${result} "${_cd_records}${_cd_in_reach}${_cd_aliases}" PARENT_SCOPE)
endfunction()

function(_clusterdetect_describe_aliases _cd_targets result)
  get_property(_cd_items GLOBAL PROPERTY ClusterDetect__run_LINKED)
  string(REGEX MATCHALL "[A-Za-z0-9_.+-]+(::[A-Za-z0-9_.+-]+)*" _cd_names "${_cd_items}")
  list(REMOVE_DUPLICATES _cd_names)
  list(REMOVE_ITEM _cd_names ${_cd_targets} "")
  set(_cd_records "")
  set(_cd_aliases "")
  foreach(_cd_name IN LISTS _cd_names)
    if(TARGET ${_cd_name})
      get_property(_cd_real TARGET ${_cd_name} PROPERTY ALIASED_TARGET)
      _clusterdetect_add_record(_cd_records "${_cd_name} ALIASED_TARGET" "${_cd_real}")
      list(APPEND _cd_aliases ${_cd_name})
    endif()
  endforeach()
  _clusterdetect_add_record(_cd_records aliases "${_cd_aliases}")
  set(${result} "${_cd_records}" PARENT_SCOPE)
endfunction()
