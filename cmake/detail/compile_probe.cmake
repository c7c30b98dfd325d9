# Compiles the probe by calling a compiler directly: a nested CMake project would cost seconds more,
# and could inherit the cross compiler.

# The command of a C++ compiler for the machine that runs CMake.
function(_clusterdetect_host_compiler result)
  set(_cd_command "${ClusterDetect_HOST_CXX}")
  if(_cd_command STREQUAL "")
    set(_cd_command "$ENV{CXX_FOR_BUILD}")
  endif()
  if(NOT EXISTS "${_cd_command}")
    separate_arguments(_cd_command UNIX_COMMAND "${_cd_command}")
  endif()
  # CXX=aarch64-linux-gnu-g++ alone does not set CMAKE_CROSSCOMPILING.
  string(REGEX MATCH "^[^-]+-" _cd_target "${CMAKE_LIBRARY_ARCHITECTURE}")
  if(
    _cd_command STREQUAL ""
    AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM"
    AND NOT CMAKE_CROSSCOMPILING
    AND NOT CMAKE_CXX_COMPILER_WRAPPER
    AND (_cd_target STREQUAL "" OR _cd_target STREQUAL "${CMAKE_HOST_SYSTEM_PROCESSOR}-")
  )
    separate_arguments(_cd_command UNIX_COMMAND "${CMAKE_CXX_COMPILER_ARG1}")
    list(PREPEND _cd_command "${CMAKE_CXX_COMPILER}")
  endif()
  if(_cd_command STREQUAL "")
    set(_cd_command c++)
  endif()
  set(${result} "${_cd_command}" PARENT_SCOPE)
endfunction()

# Finishes _cd_work if the probe there runs.
function(_clusterdetect_try_probe result)
  execute_process(
    COMMAND "${_cd_probe}" --inputs
    OUTPUT_VARIABLE _cd_inputs
    ERROR_VARIABLE _cd_error
    RESULT_VARIABLE _cd_status
  )
  set(${result} FALSE PARENT_SCOPE)
  if(_cd_status EQUAL 0 AND _cd_inputs MATCHES "^set_property\\(")
    file(WRITE "${_cd_work}/probe.part" "${_cd_inputs}set(_cd_built_key ${_cd_key})\n")
    file(RENAME "${_cd_work}/probe.part" "${_cd_work}/probe.cmake")
    set(${result} TRUE PARENT_SCOPE)
  else()
    file(APPEND "${_cd_log}" "${_cd_probe} does not run (${_cd_status}) ${_cd_error}\n")
  endif()
endfunction()

function(_clusterdetect_compile_probe result)
  file(GLOB _cd_sources "${_cd_pattern}/core/*/*.cpp" "${_cd_pattern}/probe/*.cpp")

  include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_catalog.cmake")
  _clusterdetect_embed_catalog("${_cd_catalog}" "${_cd_work}")

  # A few large units, since parsing the standard library is much of the cost of a small one.
  cmake_host_system_information(RESULT _cd_jobs QUERY NUMBER_OF_LOGICAL_CORES)
  if(NOT _cd_jobs GREATER 1)
    set(_cd_jobs 1)
  elseif(_cd_jobs GREATER 6)
    set(_cd_jobs 6)
  endif()
  # The files are dealt out by size, so that the units end at about the same time.
  set(_cd_by_size "")
  foreach(_cd_source IN LISTS _cd_sources)
    file(SIZE "${_cd_source}" _cd_size)
    file(RELATIVE_PATH _cd_source "${_cd_detector}" "${_cd_source}")
    list(APPEND _cd_by_size "${_cd_size} ${_cd_source}")
  endforeach()
  list(SORT _cd_by_size COMPARE NATURAL)
  list(TRANSFORM _cd_by_size REPLACE "^[0-9]+ " "")
  set(_cd_unit 1)
  foreach(_cd_source IN LISTS _cd_by_size)
    string(APPEND _cd_text_${_cd_unit} "#include \"${_cd_source}\"\n")
    math(EXPR _cd_unit "${_cd_unit} % ${_cd_jobs} + 1")
  endforeach()
  # With GCC this compiles about as fast as -O0, and runs about as fast as -O2. The parameter spares
  # GCC its garbage collection, for a tenth more memory.
  set(_cd_tuning -Og -finline -finline-small-functions --param=ggc-min-heapsize=1000000)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER IN_LIST _cd_compiler)
    # These passes take a tenth of the time, and do not make the probe faster.
    list(
      APPEND _cd_tuning
      -fno-dce
      -fno-dse
      -fno-forward-propagate
      -fno-cprop-registers
      -fno-tree-fre
    )
  endif()
  set(_cd_commands "")
  set(_cd_objects "")
  foreach(_cd_unit RANGE 1 ${_cd_jobs})
    file(WRITE "${_cd_work}/unit${_cd_unit}.cpp" "${_cd_text_${_cd_unit}}")
    list(
      APPEND _cd_commands
      COMMAND
      ${_cd_compiler}
      -std=c++17
      ${_cd_tuning}
      -w
      -pipe
    )
    list(
      APPEND _cd_commands
      -iquote
      "${_cd_detector}"
      -iquote
      .
      -c
      unit${_cd_unit}.cpp
    )
    list(APPEND _cd_objects unit${_cd_unit}.o)
  endforeach()
  # The commands of one execute_process() run side by side.
  execute_process(
    ${_cd_commands}
    WORKING_DIRECTORY "${_cd_work}"
    OUTPUT_VARIABLE _cd_output
    ERROR_VARIABLE _cd_output
    RESULTS_VARIABLE _cd_statuses
  )
  list(JOIN _cd_commands " " _cd_shown)
  file(APPEND "${_cd_log}" "${_cd_shown}\n${_cd_output}\nexit status: ${_cd_statuses}\n")
  set(${result} FALSE PARENT_SCOPE)
  if(NOT _cd_statuses MATCHES "^[0;]+$")
    return()
  endif()

  # A static probe starts fastest, and no environment's libstdc++ can break it.
  foreach(_cd_linkage IN ITEMS "-static" "-static-libstdc++;-static-libgcc" "")
    file(REMOVE "${_cd_probe}")
    execute_process(
      COMMAND ${_cd_compiler} ${_cd_linkage} -pthread -s ${_cd_objects} -o probe
      WORKING_DIRECTORY "${_cd_work}"
      OUTPUT_VARIABLE _cd_output
      ERROR_VARIABLE _cd_output
    )
    file(APPEND "${_cd_log}" "linking with '${_cd_linkage}'\n${_cd_output}\n")
    _clusterdetect_try_probe(_cd_works)
    if(_cd_works)
      set(${result} TRUE PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

# The shared cache's file for these sources, this compiler and this C library; empty without a cache.
function(_clusterdetect_shared_probe result)
  set(_cd_directory "${ClusterDetect_PROBE_CACHE}")
  if(_cd_directory STREQUAL "")
    set(_cd_directory "$ENV{ClusterDetect_PROBE_CACHE}")
  endif()
  string(STRIP "${_cd_directory}" _cd_directory)
  set(${result} "" PARENT_SCOPE)
  if(NOT _cd_directory STREQUAL "")
    file(REAL_PATH "${_cd_directory}" _cd_directory BASE_DIRECTORY "$ENV{PWD}" EXPAND_TILDE)
    file(GLOB _cd_libcs /lib/*/libc.so.6 /lib64/libc.so.6 /lib/libc.so.6 /lib/ld-musl-*)
    set(_cd_identity "${_cd_key}${_cd_compiler}${CMAKE_CXX_COMPILER_VERSION}")
    foreach(_cd_libc IN LISTS _cd_libcs)
      file(SIZE "${_cd_libc}" _cd_size)
      string(APPEND _cd_identity "${_cd_libc}${_cd_size}")
    endforeach()
    string(MD5 _cd_identity "${_cd_identity}")
    set(${result} "${_cd_directory}/probe-${_cd_identity}" PARENT_SCOPE)
  endif()
endfunction()

function(_clusterdetect_try_shared_probe result)
  set(_cd_works FALSE)
  file(COPY_FILE "${_cd_shared}" "${_cd_probe}" RESULT _cd_status)
  if(_cd_status EQUAL 0)
    _clusterdetect_try_probe(_cd_works)
  endif()
  set(${result} ${_cd_works} PARENT_SCOPE)
endfunction()

function(_clusterdetect_provide_probe)
  set(_cd_log "${_cd_work}/build.log")
  file(REMOVE "${_cd_work}/probe.cmake")
  file(WRITE "${_cd_log}" "")
  _clusterdetect_host_compiler(_cd_compiler)
  _clusterdetect_shared_probe(_cd_shared)

  if(NOT _cd_shared STREQUAL "")
    _clusterdetect_try_shared_probe(_cd_works)
    if(_cd_works)
      return()
    endif()
    # file(LOCK) stops the configure where it cannot create its file. The cache is only a help.
    cmake_path(GET _cd_shared PARENT_PATH _cd_directory)
    execute_process(COMMAND "${CMAKE_COMMAND}" -E make_directory "${_cd_directory}" ERROR_QUIET)
    execute_process(
      COMMAND "${CMAKE_COMMAND}" -E touch "${_cd_shared}.lock"
      RESULT_VARIABLE _cd_status
      ERROR_QUIET
    )
    if(_cd_status EQUAL 0)
      file(LOCK "${_cd_shared}.lock" GUARD FUNCTION TIMEOUT 300 RESULT_VARIABLE _cd_status)
      _clusterdetect_try_shared_probe(_cd_works)
    else()
      message(STATUS "ClusterDetect: cannot write to ${_cd_directory}, so the probe is not shared")
    endif()
    if(_cd_works)
      return()
    endif()
  endif()

  message(STATUS "ClusterDetect: building the probe")
  _clusterdetect_compile_probe(_cd_works)
  if(NOT _cd_works)
    list(JOIN _cd_compiler " " _cd_compiler)
    message(
      FATAL_ERROR
      "ClusterDetect:\n could not build the probe with ${_cd_compiler}; the log is\n ${_cd_log}\n"
      " fix: set ClusterDetect_HOST_CXX to a C++17 compiler for this machine"
    )
  endif()
  if(NOT _cd_shared STREQUAL "")
    string(MD5 _cd_draft "${_cd_work}")
    file(COPY_FILE "${_cd_probe}" "${_cd_shared}.${_cd_draft}" RESULT _cd_status)
    if(_cd_status EQUAL 0)
      file(RENAME "${_cd_shared}.${_cd_draft}" "${_cd_shared}" RESULT _cd_status)
    endif()
    file(REMOVE "${_cd_shared}.${_cd_draft}")
  endif()
endfunction()
