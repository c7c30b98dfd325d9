#[=======================================================================[.rst:
FindIBVerbs
-----------

Finds rdma-core's libibverbs.  The version is rdma-core's, such as 44.0.

Targets: ``IBVerbs::IBVerbs``

Cache entries: ``IBVERBS_INCLUDE_DIRS``, ``IBVERBS_LIBRARIES``

Results: ``IBVerbs_FOUND``, ``IBVerbs_VERSION``, ``IBVerbs_INCLUDE_DIRS``, ``IBVerbs_LIBRARIES``

Components: ``shared``, ``static``, or the name of a symbol that the library must define.
#]=======================================================================]

_clusterdetect_find_module(IBVerbs)
