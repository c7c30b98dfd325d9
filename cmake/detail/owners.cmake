# Whose cache entry is it? Each entry that detection reads or writes is listed in
# ClusterDetect__TRACKED, and has two INTERNAL companions:
#
#   ClusterDetect__SHADOW_<name>  its value when we last saw it
#   ClusterDetect__OWNER_<name>   one of
#     user                  the user set it; it is never changed or removed
#     ours                  we wrote it; each configure removes it and works it out again
#     project;<question>... the project cached it after these questions, which do not see it
#     inherited             it was in a working tree before we came, and nobody knows whose it is
#     leftover              a configure without us failed and left it; no question sees it

function(_clusterdetect_set_owner name owner)
  if(NOT name IN_LIST ClusterDetect__TRACKED)
    set_property(CACHE ClusterDetect__TRACKED APPEND PROPERTY VALUE "${name}")
  endif()
  set(ClusterDetect__OWNER_${name} "${owner}" CACHE INTERNAL "")
  set(ClusterDetect__SHADOW_${name} "$CACHE{${name}}" CACHE INTERNAL "")
endfunction()

# Removes an entry and our record of it. The end of the configure compares with its value.
function(_clusterdetect_discard name)
  get_property(_cd_is_noted GLOBAL PROPERTY ClusterDetect__PREVIOUS_${name} SET)
  if(NOT _cd_is_noted)
    set_property(GLOBAL PROPERTY ClusterDetect__PREVIOUS_${name} "$CACHE{${name}}")
  endif()
  unset(${name} CACHE)
  unset(ClusterDetect__OWNER_${name} CACHE)
  unset(ClusterDetect__SHADOW_${name} CACHE)
  if(name IN_LIST ClusterDetect__TRACKED)
    set(_cd_names "$CACHE{ClusterDetect__TRACKED}")
    list(REMOVE_ITEM _cd_names "${name}")
    set(ClusterDetect__TRACKED "${_cd_names}" CACHE INTERNAL "")
  endif()
endfunction()

# -D and presets leave this help text, until the project gives the entry its own.
macro(_clusterdetect_is_typed name result)
  get_property(${result} CACHE ${name} PROPERTY HELPSTRING)
  string(COMPARE EQUAL "${${result}}" "No help, variable specified on the command line." ${result})
endmacro()

# An option() that runs before us wipes that help text, so the command itself is evidence too.
function(_clusterdetect_read_command_line)
  set(_cd_words "")
  if(EXISTS /proc/self/cmdline)
    file(STRINGS /proc/self/cmdline _cd_words ENCODING UTF-8)
  endif()
  set_property(GLOBAL PROPERTY ClusterDetect__COMMAND_LINE "${_cd_words}")
  string(REGEX MATCHALL ";-D;?[A-Za-z0-9_]+" _cd_names "${_cd_words}")
  string(REPLACE "-D" "" _cd_names "${_cd_names}")
  set_property(GLOBAL PROPERTY ClusterDetect__TYPED "${_cd_names}")
  if(_cd_words MATCHES ";--(regenerate-during-build|check-build-system)")
    set_property(GLOBAL PROPERTY ClusterDetect__OCCASION regeneration)
  endif()
endfunction()

# The names in the cache that are among `wanted` or that FindMPI derives, and have no owner yet.
function(_clusterdetect_untracked wanted result)
  get_cmake_property(_cd_names CACHE_VARIABLES)
  set(_cd_others "${_cd_names}")
  list(REMOVE_ITEM _cd_others ${wanted})
  get_property(_cd_derived GLOBAL PROPERTY ClusterDetect__DERIVED_ENTRIES)
  if(_cd_derived)
    list(FILTER _cd_others EXCLUDE REGEX "${_cd_derived}")
  endif()
  list(REMOVE_ITEM _cd_names ${_cd_others} ${ClusterDetect__TRACKED} "")
  set(${result} "${_cd_names}" PARENT_SCOPE)
endfunction()

# At the start of a configure: settles who owns each of these entries now, and removes our own.
function(_clusterdetect_take_stock names)
  foreach(_cd_name IN LISTS names)
    set(_cd_owner "$CACHE{ClusterDetect__OWNER_${_cd_name}}")
    get_property(_cd_help CACHE ${_cd_name} PROPERTY HELPSTRING)
    if(NOT DEFINED CACHE{${_cd_name}})
      set(_cd_owner ours)
    elseif(_cd_help STREQUAL "No help, variable specified on the command line.")
      set(_cd_owner user)
    elseif(
      _cd_owner MATCHES "^(project)?$"
      OR NOT "$CACHE{${_cd_name}}" STREQUAL "$CACHE{ClusterDetect__SHADOW_${_cd_name}}"
    )
      _clusterdetect_load(changed_entries)
      _clusterdetect_judge_change(${_cd_name} _cd_owner)
    endif()
    if(_cd_owner STREQUAL "ours")
      set_property(GLOBAL PROPERTY ClusterDetect__PREVIOUS_${_cd_name} "$CACHE{${_cd_name}}")
      unset(${_cd_name} CACHE)
      unset(ClusterDetect__OWNER_${_cd_name} CACHE)
      unset(ClusterDetect__SHADOW_${_cd_name} CACHE)
    else()
      _clusterdetect_set_owner(${_cd_name} "${_cd_owner}")
    endif()
  endforeach()
  set_property(GLOBAL APPEND PROPERTY ClusterDetect__STOCK ${names})
endfunction()

# Gives a question about a package a name that is the same in every configure: NCCL#1, NCCL#2.
function(_clusterdetect_name_question package result)
  set(_cd_earlier "$CACHE{ClusterDetect__ASKED}")
  list(FILTER _cd_earlier INCLUDE REGEX "^${package}#")
  list(LENGTH _cd_earlier _cd_count)
  math(EXPR _cd_count "${_cd_count} + 1")
  set(${result} "${package}#${_cd_count}" PARENT_SCOPE)
endfunction()

# Whatever has appeared since the last question is the project's.
function(_clusterdetect_note_new_entries)
  get_property(_cd_inputs GLOBAL PROPERTY ClusterDetect__INPUTS)
  get_property(_cd_switches GLOBAL PROPERTY ClusterDetect__SWITCHES)
  _clusterdetect_untracked("${_cd_inputs};${_cd_switches}" _cd_names)
  foreach(_cd_name IN LISTS _cd_names)
    _clusterdetect_set_owner(${_cd_name} "project$CACHE{ClusterDetect__ASKED}")
  endforeach()
endfunction()

# Blanks, in the caller's scope, those of `names` that a fresh tree would not have at this question.
# Sets _cd_users, _cd_projects and _cd_inherited there to the rest. Our own entries among `_cd_shown`
# count as the project's, and inherited ones among `_cd_doubted` are blanked too. Sets
# _cd_hid_projects if it blanks a setting that a Find module of ours may get to see.
function(_clusterdetect_hide _cd_question _cd_names)
  set(_cd_users "")
  set(_cd_projects "")
  set(_cd_inherited "")
  foreach(_cd_name IN LISTS _cd_names)
    set(_cd_owner "$CACHE{ClusterDetect__OWNER_${_cd_name}}")
    set(_cd_value "$CACHE{${_cd_name}}")
    if(_cd_owner STREQUAL "" OR _cd_value STREQUAL "")
      continue()
    endif()
    # FindMPI's old results also stay hidden from a question that is new to this tree.
    set(_cd_awaits_mpi FALSE)
    if(
      _cd_name MATCHES "^MPI"
      AND _cd_owner MATCHES ";MPI#1"
      AND NOT "MPI#1" IN_LIST ClusterDetect__ASKED
    )
      set(_cd_awaits_mpi TRUE)
    endif()
    if(_cd_owner STREQUAL "user")
      list(APPEND _cd_users ${_cd_name})
    elseif(_cd_owner STREQUAL "inherited" AND NOT _cd_name IN_LIST _cd_doubted)
      list(APPEND _cd_inherited ${_cd_name})
    elseif(
      (_cd_owner MATCHES "^project" AND NOT _cd_question IN_LIST _cd_owner AND NOT _cd_awaits_mpi)
      OR
        (
          _cd_owner STREQUAL "ours"
          AND
            (
              _cd_name IN_LIST _cd_shown
              OR NOT _cd_value STREQUAL "$CACHE{ClusterDetect__SHADOW_${_cd_name}}"
            )
        )
    )
      list(APPEND _cd_projects ${_cd_name})
    else()
      if(_cd_owner MATCHES "^project" AND NOT _cd_name MATCHES "^MPI")
        set(_cd_hid_projects TRUE PARENT_SCOPE)
      endif()
      # Clear the cache entry for a moment. If the name still has a value, a normal variable has it.
      set_property(CACHE ${_cd_name} PROPERTY VALUE "")
      set(${_cd_name} "${${_cd_name}}" PARENT_SCOPE)
      set_property(CACHE ${_cd_name} PROPERTY VALUE "${_cd_value}")
    endif()
  endforeach()
  set(_cd_users "${_cd_users}" PARENT_SCOPE)
  set(_cd_projects "${_cd_projects}" PARENT_SCOPE)
  set(_cd_inherited "${_cd_inherited}" PARENT_SCOPE)
endfunction()
