#[=======================================================================[.rst:
FindUCX
-------

Finds UCX's protocol layer.

Targets: ``UCX::ucp``

Cache entries: ``UCX_INCLUDE_DIR``, ``UCX_LIBRARY``

Results: ``UCX_FOUND``, ``UCX_VERSION``, ``UCX_INCLUDE_DIRS``, ``UCX_LIBRARIES``

Components: ``shared``, ``static``, or the name of a symbol that the library must define.
#]=======================================================================]

_clusterdetect_find_module(UCX)
