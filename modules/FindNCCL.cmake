#[=======================================================================[.rst:
FindNCCL
--------

Finds NCCL, also in a pip wheel.  The target brings the CUDA headers that
``nccl.h`` includes.

Targets: ``NCCL::nccl``, and ``NCCL::NCCL`` for the same

Cache entries: ``NCCL_INCLUDE_DIR``, ``NCCL_INCLUDE_DIRS``, ``NCCL_LIBRARY``, ``NCCL_LIBRARIES``

Results: ``NCCL_FOUND``, ``NCCL_VERSION``

Components: ``shared``, ``static``, or the name of a symbol that the library must define.
#]=======================================================================]

_clusterdetect_find_module(NCCL)
