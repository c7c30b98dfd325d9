#[=======================================================================[.rst:
Inject
------

Runs ClusterDetect inside a project that does not include it:

.. code-block:: shell

  cmake -DCMAKE_PROJECT_INCLUDE=<prefix>/share/cmake/ClusterDetect/Inject.cmake ...

It answers the project's own lookups, as ``detect run`` does.  The project's
own Find modules still run, and no target is defined.
#]=======================================================================]

# CMake reads this after every project(); the top one decides.
if(NOT COMMAND _clusterdetect_start_run)
  include("${CMAKE_CURRENT_LIST_DIR}/detail/run/start.cmake")
  _clusterdetect_start_run()
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    include("${CMAKE_CURRENT_LIST_DIR}/detail/run/commands.cmake")
    if(NOT COMMAND _clusterdetect_on_cuda)
      include("${CMAKE_CURRENT_LIST_DIR}/detail/watch_cuda.cmake")
    endif()
  endif()
endif()
