#[=======================================================================[.rst:
FindRDMACM
----------

Finds rdma-core's librdmacm.

Targets: ``RDMACM::rdmacm``

Cache entries: ``RDMACM_INCLUDE_DIR``, ``RDMACM_LIBRARY``

Results: ``RDMACM_FOUND``, ``RDMACM_VERSION``, ``RDMACM_INCLUDE_DIRS``, ``RDMACM_LIBRARIES``

Components: ``shared``, ``static``, or the name of a symbol that the library must define.
#]=======================================================================]

_clusterdetect_find_module(RDMACM)
