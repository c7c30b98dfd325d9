#[=======================================================================[.rst:
FindHCCL
--------

Finds HCCL in Ascend's CANN toolkit.

Targets: ``HCCL::hccl``

Cache entries: ``HCCL_INCLUDE_DIR``, ``HCCL_LIBRARY``

Results: ``HCCL_FOUND``, ``HCCL_VERSION``, ``HCCL_INCLUDE_DIRS``, ``HCCL_LIBRARIES``

Components: ``shared``, ``static``, or the name of a symbol that the library must define.
#]=======================================================================]

_clusterdetect_find_module(HCCL)
