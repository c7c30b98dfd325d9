#[=======================================================================[.rst:
ClusterDetect
-------------

Finds verbs, Gloo, NCCL and MPI, checks that they will link, and writes the
cache entries that projects and their Find modules read.  Include it after
``project()`` and before ``option()``:

.. code-block:: cmake

  find_package(ClusterDetect REQUIRED)
  include(ClusterDetect)
  find_package(Gloo REQUIRED)
  target_link_libraries(app PRIVATE Gloo::gloo ClusterDetect::MPI)

It defines the target ``ClusterDetect::MPI`` and makes the modules
``FindIBVerbs``, ``FindGloo``, ``FindNCCL`` and their kin available.  A
project's own module of the same name still wins.  ``docs/cmake.md`` lists
every variable.
#]=======================================================================]

if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "ClusterDetect needs CMake 3.21 or later; this is ${CMAKE_VERSION}")
endif()
if(NOT COMMAND _clusterdetect_include)
  include("${CMAKE_CURRENT_LIST_DIR}/detail/include.cmake")
endif()

_clusterdetect_include()
if(DEFINED CMAKE_CURRENT_FUNCTION)
  _clusterdetect_load(in_function)
  _clusterdetect_offer_modules_later()
endif()
