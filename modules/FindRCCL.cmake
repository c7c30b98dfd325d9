#[=======================================================================[.rst:
FindRCCL
--------

Finds AMD's RCCL.

Targets: ``RCCL::rccl``

Cache entries: ``RCCL_INCLUDE_DIR``, ``RCCL_LIBRARY``

Results: ``RCCL_FOUND``, ``RCCL_VERSION``, ``RCCL_INCLUDE_DIRS``, ``RCCL_LIBRARIES``

Components: ``shared``, ``static``, or the name of a symbol that the library must define.
#]=======================================================================]

_clusterdetect_find_module(RCCL)
