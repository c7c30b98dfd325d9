# Clears what FindMPI cached about an MPI that is no longer the chosen one.

# True if FindMPI's libraries are all there, and `library` is one of them.
function(_clusterdetect_derived_from library result)
  set(${result} FALSE PARENT_SCOPE)
  file(REAL_PATH "${library}" library)
  foreach(_cd_name IN LISTS MPI_C_LIB_NAMES MPI_CXX_LIB_NAMES MPI_Fortran_LIB_NAMES)
    set(_cd_path "$CACHE{MPI_${_cd_name}_LIBRARY}")
    if(NOT EXISTS "${_cd_path}")
      set(${result} FALSE PARENT_SCOPE)
      return()
    endif()
    file(REAL_PATH "${_cd_path}" _cd_path)
    if(_cd_path STREQUAL library)
      set(${result} TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# `fingerprint` is that of the MPI that FindMPI last met, if we were there. `library` is the chosen
# MPI's, if there is one.
function(_clusterdetect_forget_derived fingerprint library)
  if(fingerprint STREQUAL "")
    set(_cd_is_current TRUE)
    if(NOT library STREQUAL "")
      _clusterdetect_derived_from("${library}" _cd_is_current)
    endif()
    if(_cd_is_current)
      return()
    endif()
  endif()
  get_property(_cd_pattern GLOBAL PROPERTY ClusterDetect__DERIVED_ENTRIES)
  set(_cd_names "$CACHE{ClusterDetect__TRACKED}")
  list(FILTER _cd_names INCLUDE REGEX "${_cd_pattern}")
  foreach(_cd_name IN LISTS _cd_names)
    set(_cd_owner "$CACHE{ClusterDetect__OWNER_${_cd_name}}")
    # Compile flags of unknown origin may be the user's, and do no harm with another MPI.
    if(
      _cd_owner MATCHES "^leftover$|;MPI#"
      OR (_cd_owner STREQUAL "inherited" AND NOT _cd_name MATCHES "_COMPILE_")
    )
      _clusterdetect_discard(${_cd_name})
    endif()
  endforeach()
endfunction()
