# The project's other ways to ask: find_package(), pkg-config, and reading a documented cache entry.
# We learn of each by watching a variable that it touches.

function(_clusterdetect_install_watches)
  get_property(_cd_packages GLOBAL PROPERTY ClusterDetect__PACKAGES)
  list(REMOVE_ITEM _cd_packages MPI)
  set(_cd_spellings MPI)
  foreach(_cd_package IN LISTS _cd_packages)
    string(TOLOWER ${_cd_package} _cd_lower)
    string(TOUPPER ${_cd_package} _cd_upper)
    list(APPEND _cd_spellings ${_cd_package} ${_cd_lower} ${_cd_upper})
  endforeach()
  foreach(_cd_name IN LISTS _cd_spellings)
    _clusterdetect_watch_once(CMAKE_DISABLE_FIND_PACKAGE_${_cd_name} _clusterdetect_on_find_package)
  endforeach()
  get_property(_cd_entries GLOBAL PROPERTY ClusterDetect__ENTRIES)
  foreach(_cd_name IN LISTS _cd_entries)
    variable_watch(${_cd_name} _clusterdetect_on_entry)
  endforeach()
  # FindPkgConfig sets this just before it runs pkg-config for a module.
  variable_watch(_pkg_check_modules_pkg_name _clusterdetect_on_pkg_config)
  variable_watch(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES _clusterdetect_on_trial)
  variable_watch(CMAKE_FIND_PACKAGE_NAME _clusterdetect_on_any_package)
  # CMake reads this for each new target, and projects hardly ever do.
  variable_watch(CMAKE_NO_SYSTEM_FROM_IMPORTED _clusterdetect_on_new_target)
  # install() reads this one.
  variable_watch(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME _clusterdetect_on_install)
endfunction()

function(_clusterdetect_on_install)
  set_property(GLOBAL PROPERTY ClusterDetect__run_INSTALLS TRUE)
endfunction()

# Adds what every such question has. `_cd_subject` makes its name the same in each configure.
function(_clusterdetect_ask_about_lookup _cd_word _cd_subject _cd_details)
  set_property(GLOBAL PROPERTY ClusterDetect__run_WAS_ASKED TRUE)
  _clusterdetect_note_imported_targets_later()
  set_property(DIRECTORY PROPERTY _ClusterDetect_HAS_ASKED TRUE)
  set(_cd_list_file "${CMAKE_CURRENT_LIST_FILE}")
  _clusterdetect_add_record(_cd_details list_file "${_cd_list_file}")
  _clusterdetect_add_record(_cd_details toolkit "${CUDAToolkit_TARGET_DIR}")
  get_property(_cd_occasion GLOBAL PROPERTY ClusterDetect__run_OCCASION)
  if(_cd_occasion STREQUAL "regeneration")
    _clusterdetect_add_record(_cd_details is_regeneration TRUE)
  endif()
  string(MAKE_C_IDENTIFIER "${_cd_subject}" _cd_subject)
  _clusterdetect_name_question(${_cd_subject} _cd_key)
  _clusterdetect_ask_answerer(${_cd_word} ${_cd_key} "${_cd_details}")
endfunction()

# A Config file may define targets that link our libraries by their bare names.
function(_clusterdetect_on_any_package _cd_variable _cd_access)
  if(_cd_access STREQUAL "MODIFIED_ACCESS")
    _clusterdetect_note_imported_targets_later()
  endif()
endfunction()

# So may a directory itself, for its own targets to use.
function(_clusterdetect_on_new_target)
  if("$CACHE{ClusterDetect__STATE}" STREQUAL "unfinished" AND NOT _cd_is_busy)
    _clusterdetect_note_imported_targets_later()
  endif()
endfunction()

function(_clusterdetect_on_find_package _cd_watched _cd_access _cd_is_disabled)
  if(_cd_is_busy)
    return()
  endif()
  string(REPLACE CMAKE_DISABLE_FIND_PACKAGE_ "" _cd_name ${_cd_watched})
  get_property(_cd_is_answered GLOBAL PROPERTY ClusterDetect__${_cd_name}_IS_ANSWERED)
  if(_cd_is_answered OR _cd_is_disabled OR NOT _cd_access MATCHES "READ")
    return()
  endif()
  set(_cd_is_busy TRUE)
  set(_cd_details "")
  _clusterdetect_add_record(_cd_details name ${_cd_name})
  # A module's lookups speak for themselves, and a Config file may describe a copy unknown to us.
  if(NOT _cd_name STREQUAL "MPI")
    _clusterdetect_add_record(_cd_details is_quiet TRUE)
  endif()
  _clusterdetect_ask_about_lookup(package ${_cd_name} "${_cd_details}")
  _clusterdetect_set_exports()
endfunction()

function(_clusterdetect_on_entry _cd_entry _cd_access _cd_value _cd_file)
  if(
    _cd_is_busy
    OR NOT _cd_value STREQUAL ""
    OR NOT _cd_access MATCHES "READ"
    OR _cd_file MATCHES "/Find(MPI|Package[A-Za-z]*)\\.cmake$"
  )
    return()
  endif()
  set(_cd_is_busy TRUE)
  get_property(_cd_was_read GLOBAL PROPERTY "ClusterDetect__READ_${_cd_entry}_${_cd_file}")
  _clusterdetect_is_typed(${_cd_entry} _cd_is_typed)
  if(NOT _cd_was_read AND NOT _cd_is_typed)
    set_property(GLOBAL PROPERTY "ClusterDetect__READ_${_cd_entry}_${_cd_file}" TRUE)
    set(_cd_details "")
    _clusterdetect_add_record(_cd_details variable ${_cd_entry})
    _clusterdetect_add_record(_cd_details source_dir "${CMAKE_CURRENT_SOURCE_DIR}")
    _clusterdetect_add_record(_cd_details module_path "${CMAKE_MODULE_PATH}")
    _clusterdetect_ask_about_lookup(entry ${_cd_entry} "${_cd_details}")
  endif()
endfunction()

function(_clusterdetect_on_pkg_config _cd_variable _cd_access _cd_module)
  get_property(_cd_modules GLOBAL PROPERTY ClusterDetect__run_MODULES)
  string(STRIP "${_cd_module}" _cd_module)
  if(
    NOT _cd_access STREQUAL "MODIFIED_ACCESS"
    OR NOT _cd_module MATCHES "^(${_cd_modules})$"
    OR CMAKE_FIND_PACKAGE_NAME STREQUAL "MPI"
  )
    return()
  endif()
  set(_cd_is_busy TRUE)
  execute_process(
    COMMAND ${PKG_CONFIG_EXECUTABLE} ${PKG_CONFIG_ARGN} --variable=pcfiledir ${_cd_module}
    OUTPUT_VARIABLE _cd_found
    OUTPUT_STRIP_TRAILING_WHITESPACE
    ERROR_QUIET
  )
  string(REPLACE "\\ " " " _cd_found "${_cd_found}")
  set(_cd_details "")
  _clusterdetect_add_record(_cd_details name ${_cd_module})
  _clusterdetect_add_record(_cd_details request "${_pkg_check_modules_pkg}")
  _clusterdetect_add_record(_cd_details found "${_cd_found}")
  _clusterdetect_ask_about_lookup(pkg-config ${_cd_module} "${_cd_details}")
endfunction()

# FindPkgConfig never asks twice. For our modules it must, or the first answer would last for ever.
function(_clusterdetect_reset_pkg_config)
  get_property(_cd_modules GLOBAL PROPERTY ClusterDetect__run_MODULES)
  get_cmake_property(_cd_names CACHE_VARIABLES)
  set(_cd_prefixes "${_cd_names}")
  list(FILTER _cd_prefixes INCLUDE REGEX "^__pkg_config_checked_")
  list(TRANSFORM _cd_prefixes REPLACE "^__pkg_config_checked_" "")
  foreach(_cd_prefix IN LISTS _cd_prefixes)
    set(_cd_asked ";${__pkg_config_arguments_${_cd_prefix}};${${_cd_prefix}_MODULE_NAME};")
    if(NOT _cd_asked MATCHES ";(${_cd_modules})[;<>= ]")
      continue()
    endif()
    unset(__pkg_config_checked_${_cd_prefix} CACHE)
    foreach(_cd_library IN LISTS ${_cd_prefix}_LIBRARIES)
      set(_cd_name pkgcfg_lib_${_cd_prefix}_${_cd_library})
      _clusterdetect_is_typed(${_cd_name} _cd_is_typed)
      if(NOT _cd_is_typed AND NOT "$CACHE{ClusterDetect__OWNER_${_cd_name}}" STREQUAL "user")
        _clusterdetect_discard(${_cd_name})
      endif()
    endforeach()
  endforeach()
endfunction()
