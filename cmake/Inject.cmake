#[=======================================================================[.rst:
Inject
------

Runs ClusterDetect inside a project that does not include it:

.. code-block:: shell

  cmake -DCMAKE_PROJECT_INCLUDE=<prefix>/share/cmake/ClusterDetect/Inject.cmake ...

It only seeds variables.  The project's own Find modules still run, and no
target is defined.
#]=======================================================================]

if(NOT COMMAND _clusterdetect_seed)
  include("${CMAKE_CURRENT_LIST_DIR}/detail/seed.cmake")
endif()

# CMake reads this after every project(); the top one decides.
if(NOT COMMAND _clusterdetect_export)
  _clusterdetect_seed()
  _clusterdetect_export()
endif()
