#[=======================================================================[.rst:
FindLibfabric
-------------

Finds libfabric (OFI).

Targets: ``Libfabric::fabric``

Cache entries: ``Libfabric_INCLUDE_DIR``, ``Libfabric_LIBRARY``

Results: ``Libfabric_FOUND``, ``Libfabric_VERSION``, ``Libfabric_INCLUDE_DIRS``, ``Libfabric_LIBRARIES``

Components: ``shared``, ``static``, or the name of a symbol that the library must define.
#]=======================================================================]

_clusterdetect_find_module(Libfabric)
